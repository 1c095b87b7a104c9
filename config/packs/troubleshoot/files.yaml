tools:
  - name: LargestFiles
    description: "Show what fills the disk space of a file system or folder: the largest files and folders, and deleted files still held open."
    mask: true
    readOnly: true
    timeoutSeconds: 45
    parameters:
      - { name: path, type: directory }
    source:
      - pack:troubleshoot/common.sh
      - pack:troubleshoot/files/largest-files.awk
      - pack:troubleshoot/files/largest-files.sh
    command: largest_files {{path}}

  - name: InspectPath
    description: Show the owner and mode of each part of a path, and who has it open. For "permission denied", a missing file or a lock.
    mask: true
    readOnly: true
    parameters:
      - { name: path, description: An absolute path., allowLeadingDash: true }
    source: [pack:troubleshoot/common.sh, pack:troubleshoot/files/holders.sh, pack:troubleshoot/files/inspect-path.sh]
    command: inspect_path {{path}}

  - name: CertificateExpiry
    description: Show the subjects and end dates of the certificates in a file or folder, soonest first.
    mask: true
    readOnly: true
    timeoutSeconds: 45
    parameters:
      - { name: path, description: An absolute path., allowLeadingDash: true }
    source:
      - pack:troubleshoot/common.sh
      - pack:troubleshoot/files/certificate-expiry.awk
      - pack:troubleshoot/files/certificate-expiry.sh
    command: certificate_expiry {{path}}

  - name: ListFiles
    description: List a folder, newest first.
    mask: true
    readOnly: true
    parameters:
      - { name: path, type: directory }
    source: [pack:troubleshoot/common.sh, pack:troubleshoot/files/list-files.sh]
    command: list_files {{path}}
