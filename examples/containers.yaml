# yaml-language-server: $schema=../config/sysgate.schema.json
# Look at Docker containers. For Podman, replace the program's name throughout.
metadata:
  name: containers

x-docker: &docker
  requires: [docker]
  envVars: [DOCKER_HOST, HOME] # Commands start with a clean environment.
  readOnly: true

x-container: &container
  name: container
  description: The container's name or ID.
  validator: ^[A-Za-z0-9][A-Za-z0-9_.-]*$

spec:
  tools:
    - <<: *docker
      name: ListContainers
      description: List containers with their image and state.
      # A backslash passes {{...}} on to the program.
      command: |
        docker ps {{#if all}}--all{{/if}} --format '\{{.Names}} \{{.Image}} \{{.Status}}'
      parameters:
        - { name: all, description: Include stopped containers., type: boolean, default: false }

    - <<: *docker
      name: ContainerLogs
      description: Show the end of a container's log.
      command: docker logs --tail {{lines}} {{container}}
      parameters:
        - *container
        - { name: lines, description: How many lines to show., type: integer, default: 100, min: 1, max: 2000 }

    - <<: *docker
      name: ContainerState
      description: Show whether a container runs, its health and its last exit code.
      command: |
        docker container inspect --format '\{{json .State}}' {{container}}
      parameters: [*container]
      output: json
