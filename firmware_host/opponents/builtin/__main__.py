from firmware_host.opponents.builtin.uci import main

main()
