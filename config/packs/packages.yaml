# The machine's own package manager: apt, dnf, zypper or pacman. Whatever changes the machine needs root, and a person's yes.
x-names: &names
  name: names
  type: array
  maxItems: 20
  # apt reads a name that ends in "-" as a package to remove.
  validator: ^[A-Za-z0-9]([A-Za-z0-9+._:@-]*[A-Za-z0-9+])?$

# The timeout is long, since a package manager that is stopped halfway leaves the machine in a bad state.
x-changes: &changes
  timeoutSeconds: 3600
  concurrency: 1
  lock: packages
  env: { DEBIAN_FRONTEND: noninteractive, NEEDRESTART_MODE: l }

tools:
  - name: SearchPackages
    description: Find packages that can be installed, by a word in their name or summary.
    mask: true
    readOnly: true
    timeoutSeconds: 120
    parameters:
      - { name: text, maxLength: 100 }
    source: [pack:packages/manager.sh, pack:packages/search-packages.sh]
    command: search_packages {{text}}

  - name: PackageInfo
    description: Show whether packages are installed, at which version, and which version is on offer.
    mask: true
    readOnly: true
    timeoutSeconds: 120
    parameters: [*names]
    source: [pack:packages/manager.sh, pack:packages/package-info.sh]
    command: package_info {{names}}

  - name: ListUpgrades
    description: List the packages that have a newer version, as of the last RefreshPackages.
    mask: true
    readOnly: true
    timeoutSeconds: 120
    source: [pack:packages/manager.sh, pack:packages/list-upgrades.sh]
    command: list_upgrades

  - name: PlanPackageChange
    description: Show what installing or removing packages would bring or take with it. Changes nothing.
    mask: true
    readOnly: true
    timeoutSeconds: 120
    parameters:
      - { name: action, enum: [install, remove] }
      - *names
    source: [pack:packages/manager.sh, pack:packages/plan-package-change.sh]
    command: plan_package_change {{action}} {{names}}

  - name: RefreshPackages
    description: Fetch the newest lists of packages.
    mask: true
    <<: *changes
    idempotent: true
    confirm: Fetch the newest lists of packages?
    source: [pack:packages/manager.sh, pack:packages/refresh-packages.sh]
    command: refresh_packages

  - name: InstallPackages
    description: Install packages, or bring them up to date. Config files that were edited are kept.
    mask: true
    <<: *changes
    destructive: true
    confirm: Install {{names}}?
    parameters: [*names]
    source: [pack:packages/manager.sh, pack:packages/plan-package-change.sh, pack:packages/install-packages.sh]
    preview: plan_package_change install {{names}}
    command: install_packages {{names}}

  - name: RemovePackages
    description: Remove packages, and those that need them.
    mask: true
    <<: *changes
    destructive: true
    confirm: Remove {{names}}, and every package that needs them?
    parameters: [*names]
    source: [pack:packages/manager.sh, pack:packages/plan-package-change.sh, pack:packages/remove-packages.sh]
    preview: plan_package_change remove {{names}}
    command: remove_packages {{names}}

  - name: UpgradePackages
    description: Upgrade every package that has a newer version. Config files that were edited are kept.
    mask: true
    <<: *changes
    destructive: true
    confirm: Upgrade all packages? Services may be restarted.
    source: [pack:packages/manager.sh, pack:packages/plan-package-change.sh, pack:packages/upgrade-packages.sh]
    preview: plan_package_change upgrade
    command: upgrade_packages
