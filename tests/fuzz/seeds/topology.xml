<system version="1">
  <cpu numaid="0">
    <pci busid="01" class="0x060400" link_speed="16.0 GT/s PCIe" link_width="16">
      <pci busid="02" class="0x030200" device="0x2330" link_speed="32 GT/s" link_width="8">
        <gpu dev="0" sm="90">
          <nvlink target="03" count="6" tclass="0x030200"/><nvlink target="09" count="4" tclass="0x068000"/>
        </gpu>
      </pci>
      <pci busid="03" class="0x030200" device="0x2330">
        <gpu dev="1" sm="90">
          <nvlink target="02" count="6" tclass="0x030200"/><nvlink target="08" count="2" tclass="0x068001"/>
        </gpu>
      </pci>
    </pci>
    <nic><net name="mlx5_0" speed="200000"/></nic>
  </cpu>
</system>
