"""Why the board cannot be offered over Bluetooth, each with its fix."""

from firmware_host.words import msg

NO_EXTRA = msg(
    "Apps cannot connect, because a library is missing. On a Pi, run the installer again. "
    "Elsewhere, install Boardlight with its extra named apps."
)
NO_BLUEZ = msg(
    "Apps cannot connect, because the Bluetooth service is not running. It needs Linux with BlueZ. "
    "On a Pi, run the installer again."
).with_detail("sudo systemctl start bluetooth")
NO_RADIO = msg(
    "Apps cannot connect, because this computer has no Bluetooth LE radio. Plug in a Bluetooth adapter. "
    "On a Pi, check that its boot settings do not disable Bluetooth."
)
RADIO_OFF = msg(
    "Apps cannot connect, because Bluetooth is off. Switch it on. On a Pi, run the installer again."
).with_detail("sudo rfkill unblock bluetooth; bluetoothctl power on")
NOT_ALLOWED = msg(
    "Apps cannot connect, because Boardlight may not use Bluetooth. "
    "Add its user to the group bluetooth, and restart the computer."
)
FAILED = msg("Apps cannot connect, because the Bluetooth service has failed. Restart the board's computer.")
