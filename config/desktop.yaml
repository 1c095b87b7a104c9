# yaml-language-server: $schema=sysgate.schema.json
# A workstation, for a local client over stdio. Copy it before you change it.
metadata:
  name: sysgate-desktop
spec:
  transport: stdio
  deferLoading: true
  instructions: >-
    These tools work on the user's Linux desktop. Find one with linux_system_tool_search, then run it with
    linux_system_tool_call.
  builtins:
    # Without "confirm", shell gives the model all of your rights, including the means to answer its own approvals.
    shell: { confirm: changes }
    # Hidden files are closed until "roots" names them, as with "~/.bashrc". Narrow "roots" before you drop "confirm".
    files: { roots: ["~"], confirm: changes }
    systemd: { control: true, confirm: changes, whereAvailable: true }
    dialogs: {}
    sudo: {}
    # Lets the model see and operate every application, a terminal included, without asking.
    # desktop: {}
