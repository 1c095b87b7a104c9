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
  env: { DEBIAN_FRONTEND: noninteractive, NEEDRESTART_MODE: l }

tools:
  - name: SearchPackages
    description: Find packages that can be installed, by a word in their name or summary.
    readOnly: true
    timeoutSeconds: 120
    parameters:
      - { name: text, maxLength: 100 }
    command: |
      if [[ -s /var/lib/dpkg/status ]]; then apt-cache search -- {{text}} | sort
      elif hash dnf 2>/dev/null; then dnf -q search -- {{text}}
      elif hash zypper 2>/dev/null; then zypper -nq --no-refresh search -- {{text}} || (($? == 104))
      elif hash pacman 2>/dev/null; then pacman -Ss -- {{text}} || (($? == 1))
      else echo 'This machine has none of apt, dnf, zypper and pacman.'; exit 1
      fi | awk 'NR <= 40; END { if (!NR) print "No package matches."; if (NR > 40) print NR - 40 " more lines. Narrow the search." }'

  - name: PackageInfo
    description: Show whether packages are installed, at which version, and which version is on offer.
    readOnly: true
    timeoutSeconds: 120
    parameters: [*names]
    command: |
      if [[ -s /var/lib/dpkg/status ]]; then
        apt-cache -o APT::Cmd::Pattern-Only=true policy -- {{names}} | grep -E '^[^ ]|Installed:|Candidate:' || { echo 'No such package is known.'; exit 1; }
      elif hash dnf 2>/dev/null; then dnf -q list -- {{names}}
      elif hash zypper 2>/dev/null; then zypper -nq --no-refresh search --details --match-exact -- {{names}}
      elif hash pacman 2>/dev/null; then
        echo 'Installed:'; pacman -Q -- {{names}} 2>/dev/null || true
        echo 'On offer:'; pacman -Si -- {{names}} | grep -E '^(Name|Version)'
      else echo 'This machine has none of apt, dnf, zypper and pacman.'; exit 1
      fi

  - name: ListUpgrades
    description: List the packages that have a newer version, as of the last RefreshPackages.
    readOnly: true
    timeoutSeconds: 120
    command: |
      if [[ -s /var/lib/dpkg/status ]]; then
        apt-get --simulate dist-upgrade | awk '$1 == "Inst" && $3 ~ /^\[/ { gsub(/[][(]/, ""); print (/[Ss]ecurity/ ? "security: " : "upgrade: ") $2, $3, "->", $4 }' | sort
      elif hash dnf 2>/dev/null; then dnf -q check-update || (($? == 100))
      elif hash zypper 2>/dev/null; then zypper -nq --no-refresh list-updates
      elif hash pacman 2>/dev/null; then pacman -Qu || (($? == 1))
      else echo 'This machine has none of apt, dnf, zypper and pacman.'; exit 1
      fi | awk 'NF && ++lines <= 60; END { if (!lines) print "No upgrades are known."; if (lines > 60) print "And " lines - 60 " more." }'

  - name: PlanPackageChange
    description: Show what installing or removing packages would bring or take with it. Changes nothing.
    readOnly: true
    timeoutSeconds: 120
    parameters:
      - { name: action, enum: [install, remove] }
      - *names
    command: |
      cd /
      if [[ -s /var/lib/dpkg/status ]]; then
        apt-get --simulate -o APT::Cmd::Pattern-Only=true {{action}} -- {{names}} | grep -E '^(Inst|Remv) |upgraded,|already|not installed'
      elif hash dnf 2>/dev/null; then dnf --assumeno {{action}} -- {{names}} || (($? == 1))
      elif hash zypper 2>/dev/null; then zypper -n --no-refresh {{action}} --dry-run -- {{names}}
      elif ! hash pacman 2>/dev/null; then echo 'This machine has none of apt, dnf, zypper and pacman.'; exit 1
      elif [[ {{action}} == install ]]; then pacman -S --print-format '%n %v' -- {{names}}
      else pacman -R --print-format '%n %v' -- {{names}}
      fi

  - name: RefreshPackages
    description: Fetch the newest lists of packages.
    <<: *changes
    idempotent: true
    confirm: Fetch the newest lists of packages?
    command: |
      if [[ -s /var/lib/dpkg/status ]]; then apt-get -q --error-on=any update
      elif hash dnf 2>/dev/null; then dnf --refresh makecache
      elif hash zypper 2>/dev/null; then zypper -n refresh
      elif hash pacman 2>/dev/null; then pacman -Sy --noconfirm
      else echo 'This machine has none of apt, dnf, zypper and pacman.'; exit 1
      fi

  - name: InstallPackages
    description: Install packages, or bring them up to date. Config files that were edited are kept.
    <<: *changes
    destructive: true
    confirm: Install {{names}}?
    parameters: [*names]
    # In "/", so that a name such as a.rpm cannot mean a file that a caller wrote.
    command: |
      cd /
      if [[ -s /var/lib/dpkg/status ]]; then
        apt-get -qy --no-remove -o APT::Cmd::Pattern-Only=true -o DPkg::Lock::Timeout=120 -o Dpkg::Use-Pty=0 -o Dpkg::Options::=--force-confold install -- {{names}}
      elif hash dnf 2>/dev/null; then dnf -y install -- {{names}}
      elif hash zypper 2>/dev/null; then zypper -n install -- {{names}}
      elif hash pacman 2>/dev/null; then pacman -S --needed --noconfirm -- {{names}}
      else echo 'This machine has none of apt, dnf, zypper and pacman.'; exit 1
      fi

  - name: RemovePackages
    description: Remove packages, and those that need them. Call PlanPackageChange first.
    <<: *changes
    destructive: true
    confirm: Remove {{names}}, and every package that needs them?
    parameters: [*names]
    # dpkg-query comes first, because apt reads "name+" as a package to install unless one is really called that.
    command: |
      if [[ -s /var/lib/dpkg/status ]]; then
        dpkg-query --show -- {{names}} >/dev/null &&
          apt-get -qy -o APT::Cmd::Pattern-Only=true -o DPkg::Lock::Timeout=120 -o Dpkg::Use-Pty=0 remove -- {{names}}
      elif hash dnf 2>/dev/null; then dnf -y remove -- {{names}}
      elif hash zypper 2>/dev/null; then zypper -n remove -- {{names}}
      elif hash pacman 2>/dev/null; then pacman -R --noconfirm -- {{names}}
      else echo 'This machine has none of apt, dnf, zypper and pacman.'; exit 1
      fi

  - name: UpgradePackages
    description: Upgrade every package that has a newer version. Config files that were edited are kept.
    <<: *changes
    destructive: true
    confirm: Upgrade all packages? Services may be restarted.
    command: |
      if [[ -s /var/lib/dpkg/status ]]; then
        apt-get -qy --with-new-pkgs -o DPkg::Lock::Timeout=120 -o Dpkg::Use-Pty=0 -o Dpkg::Options::=--force-confold upgrade
      elif hash dnf 2>/dev/null; then dnf -y upgrade
      elif hash zypper 2>/dev/null; then zypper -n update
      elif hash pacman 2>/dev/null; then pacman -Su --noconfirm
      else echo 'This machine has none of apt, dnf, zypper and pacman.'; exit 1
      fi
