# What the conformance scenarios ask of a server, as far as a config can say it. The rest is in fixtures.ts.
metadata:
  name: conformance
spec:
  listenAddr: localhost:0
  maxAsyncTasks: 100
  tools:
    - name: test_simple_text
      description: Return text.
      command: echo This is a simple text response for testing.
    - name: test_image_content
      description: Return an image.
      command: base64 -d <<< iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==
      output: image/png
    - name: test_audio_content
      description: Return a sound.
      command: base64 -d <<< UklGRiYAAABXQVZFZm10IBAAAAABAAEAQB8AAAB9AAACABAAZGF0YQIAAAAAAA==
      output: audio/wav
    - name: test_error_handling
      description: Fail.
      command: echo This tool intentionally returns an error for testing; exit 1
    - name: greet
      description: Greet.
      parameters: [name]
      command: echo "Hello, {{name}}!"
    - name: failing_job
      description: Fail as a task.
      async: true
      concurrency: 20
      command: sleep 1; exit 1
  resources:
    - uri: test://static-text
      description: Some text.
      content: This is the content of the static text resource.
    - uri: test://static-binary
      description: An image.
      mimeType: image/png
      command: base64 -d <<< iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==
    - uri: test://watched-resource
      description: Something to subscribe to.
      content: Watched.
    - uri: test://template/{id}/data
      description: Data by ID.
      mimeType: application/json
      parameters: [{ name: id, type: word }]
      command: |
        printf '{"id":"%s","templateTest":true,"data":"Data for ID: %s"}' {{id}} {{id}}
  prompts:
    - name: test_simple_prompt
      description: A prompt without arguments.
      template: This is a simple prompt for testing.
    - name: test_prompt_with_arguments
      description: A prompt with arguments.
      parameters: [arg1, arg2]
      template: "Prompt with arguments: arg1='{{arg1}}', arg2='{{arg2}}'"
