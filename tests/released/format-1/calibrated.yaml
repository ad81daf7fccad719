extend: dgx-h100
library:
  source: synthetic.log
  fitted:
    duty: 0.888
    multicast_share: 0.788
    protocols:
      ll: {start: 5.65 us, hop: 0.402 us, channel_rate: 59.8 GB/s}
      nvls: {start: 4.89 us, hop: 4.04 us, gap: 0.755 us, channel_rate: 28.6 GB/s}
