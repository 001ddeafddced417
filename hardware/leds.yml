# LEDs and their power on the reference board. Draw it with: wireviz -f s hardware/leds.yml
metadata:
  title: Boardlight LEDs

options:
  fontname: sans-serif

connectors:
  PI:
    type: Raspberry Pi, 40-pin header
    pins: [19, 20]
    pinlabels: [GPIO10, GND]
    show_pincount: false
    notes: |
      On its own supply
      No wire to its 5 V pins
  POWER:
    type: Terminal block
    pinlabels: [GND, 5V]
    show_pincount: false
    notes: |
      From a 5 V, 6 A supply, with a
      5 A fuse in its positive lead
  SHIFTER:
    type: 74AHCT125
    pins: [2, 3, 7, 14]
    pinlabels: [1A, 1Y, GND, VCC]
    show_pincount: false
    notes: |
      1/OE (1) to GND
      10 kΩ from 1A to GND
      100 nF from VCC to GND
      Pins 4, 10, 13 to VCC
      Pins 5, 9, 12 to GND
  STRIP:
    type: WS2812B, first LED under a1
    pinlabels: [DIN, GND, 5V]
    show_pincount: false
    notes: |
      1000 µF from 5V to GND
      Go by the names on the strip
      Feed the far end from POWER too

cables:
  W1:
    gauge: 0.14 mm2
    colors: [GN, BK]
  W2: &power
    gauge: 0.75 mm2
    colors: [BK, RD]
  W3:
    gauge: 0.14 mm2
    colors: [GN]
    notes: 330 Ω in series, at the strip
  W4: *power

connections:
  - - PI: [GPIO10, GND]
    - W1: [1, 2]
    - SHIFTER: [1A, GND]
  - - POWER: [GND, 5V]
    - W2: [1, 2]
    - SHIFTER: [GND, VCC]
  - - SHIFTER: [1Y]
    - W3: [1]
    - STRIP: [DIN]
  - - POWER: [GND, 5V]
    - W4: [1, 2]
    - STRIP: [GND, 5V]
