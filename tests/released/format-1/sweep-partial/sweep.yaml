format: 1
flitwise: 0.1.0
study: "75c9eca247adde27"
