# yaml-language-server: $schema=../config/sysgate.schema.json
# With a MIME type as `output`, what a command prints reaches the model as an image.
metadata:
  name: images
spec:
  tools:
    - name: QrCode
      description: Draw text as a QR code.
      requires: [qrencode]
      command: [qrencode, --type=PNG, --output=-]
      stdin: "{{text}}"
      parameters:
        - { name: text, description: The text or URL to encode., maxLength: 500, allowLeadingDash: true }
      output: image/png
      readOnly: true

    - name: ShowPicture
      description: Look at a PNG file.
      command: cat -- {{file}}
      parameters:
        - name: file
          description: The full path of the file.
          type: file
          under: . # The folder of this config. Try ~/Pictures.
          validator: \.png$
      output: image/png
      readOnly: true
