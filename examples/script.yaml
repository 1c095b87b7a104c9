# yaml-language-server: $schema=../config/sysgate.schema.json
# A tool whose command is an executable file beside its config.
metadata:
  name: script
spec:
  tools:
    - name: LargestFiles
      description: List the largest files below a folder, with their sizes in bytes.
      command: ./largest-files.sh
      parameters:
        - { name: folder, description: The full path of the folder., type: directory }
        - { name: count, description: How many to list., type: integer, default: 10, min: 1, max: 100 }
      timeoutSeconds: 120
      readOnly: true
