# Changing Linux and macOS: processes, services, users, disks, networks and packages.
kill: {effect: risky, known: -s|--signal= -l -#, adds: {administers: '-1 1'}, traits: [signals]}
taskkill|taskkill.exe: {effect: risky, adds: {administers: /im //im /fi //fi}}
dmsetup: {adds: {destroys: remove remove_all wipe_table, administers: create load reload suspend resume rename}}
pkill, killall: {does: administers, known: -s|--signal= -f -#}
killall5, shutdown, reboot, halt, poweroff, init, telinit, kexec: {does: administers, traits: [no-help]}
fuser: {adds: {administers: -k|--kill}, traits: [finds-processes]}
useradd, userdel, usermod, adduser, deluser, groupadd, groupdel, groupmod, addgroup, delgroup, passwd, chpasswd, gpasswd: administers
chsh, chage, visudo, vipw, sudoedit, dseditgroup, sysadminctl, pwpolicy, renice, kill-port, fkill: administers
modprobe, insmod, rmmod, depmod, update-grub, grub-install, grub-mkconfig, update-initramfs, dracut, efibootmgr, bootctl: administers
update-alternatives, update-ca-certificates, update-rc.d, chkconfig, ldconfig, locale-gen, dpkg-reconfigure, hwclock: administers
setenforce, setsebool, semanage, aa-disable, aa-complain, auditctl, swapon, swapoff, umount, losetup, mdadm, tune2fs: administers
resize2fs, fsck, e2fsck, xfs_repair, growpart, hdparm, lvcreate, lvextend, vgcreate, pvcreate, atrm, batch: administers
kextload, kextunload, nvram, systemsetup, tccutil, installer, bless, fdesetup, profiles, softwareupdate, mdutil: administers
at: {does: administers, traits: [no-help]}
mount: {effect: risky, does: administers, when: {'#0': {does: unknown, effect: risky}}, adds: {administers: -a|--all}}
crontab: {does: administers, safe: -l, known: -u= -e, adds: {destroys: -r}, when: {-l: {does: unknown, effect: risky}}}
sysctl: {safe: -a|--all -n -e -h -d, adds: {administers: -w|--write -p|--load=? --system *=*}, operands: text}
hostnamectl, timedatectl, localectl: {operands: none, safe_operands: status show list-*, adds: {administers: set-* hostname}}
loginctl: {adds: {administers: '*-linger terminate-* kill-* lock-*'}}

mkfs, mkfs.ext2, mkfs.ext3, mkfs.ext4, mkfs.xfs, mkfs.btrfs, mkfs.vfat, mkfs.fat, mkfs.ntfs, mkfs.exfat, mke2fs, mkswap, blkdiscard:
  does: destroys
  operands: write
wipefs, fdisk, sfdisk, cfdisk, gdisk, sgdisk, parted: {does: destroys, known: -l|--list, operands: write, when: {-l: {does: unknown, effect: risky}}}
lvremove, vgremove, pvremove, lvreduce, lvresize, newfs_apfs, newfs_hfs, badblocks, ddrescue, asr, nvme (format, sanitize): destroys
cryptsetup: {does: administers, adds: {destroys: luksformat erase lukserase lukskillslot luksremovekey}}
zfs (destroy, rollback), zpool (destroy, labelclear, create), btrfs subvolume delete|del: destroys
zfs (list, get), zpool (list, status), btrfs (subvolume list, filesystem show, filesystem df), lvs, vgs, pvs: {safe: -H -r -t= -o= -v, operands: text}
zfs (set, create, rename, receive), zpool (add, remove, detach, offline, replace, export): administers
diskutil: {effect: risky, adds: {destroys: '*erase* partitiondisk reformat zerodisk randomdisk delete*', administers: '*mount* eject rename*'}}

systemctl: {safe: --user --no-pager -a|--all -t|--type= --state= -l -q --failed --no-legend, decor: --no-pager, traits: [shares-flags]}
systemctl (status, is-active, is-enabled, is-failed, is-system-running, list-units, list-timers, list-unit-files, list-sockets, list-dependencies, get-default):
  operands: text
systemctl (start, stop, restart, try-restart, reload, reload-or-restart, kill, enable, disable, mask, unmask, isolate, edit, link, revert, clean):
  administers
systemctl (daemon-reload, daemon-reexec, set-default, set-property, set-environment, reboot, poweroff, halt, suspend, hibernate, rescue, emergency):
  administers
systemctl show-environment: exposes
service, rc-service, rc-update, sv, supervisorctl, monit, apachectl, apache2ctl, pg_ctl, pg_ctlcluster:
  adds: {administers: start stop restart reload force-reload graceful kill shutdown add del remove update promote}
nginx: {adds: {administers: -s=}}
a2enmod, a2dismod, a2ensite, a2dissite, certbot: administers
pm2: {adds: {administers: stop restart reload kill delete del startup unstartup save flush}}
pm2 list|ls|status: {does: queries, operands: none}
launchctl:
  effect: risky
  adds: {administers: load unload start stop enable disable bootstrap bootout kickstart kill remove submit setenv unsetenv reboot config}
defaults (write, delete, import, rename), gsettings (set, reset, reset-recursively), dconf (write, reset, load): administers
gsettings (get, list-keys, list-schemas): {operands: text}
csrutil, spctl: {operands: none, safe_operands: status, safe: --status, adds: {administers: enable disable clear --master-disable --global-disable --add}}
pmset: {does: administers, safe: -g, operands: text, when: {-g: {effect: read-only}}}
scutil, networksetup, dscl:
  style: words
  adds: {administers: -set= -create= -delete= -append= -passwd= -setdnsservers= -setwebproxy= -setsecurewebproxy= -setairportpower= -setmanual=}
xcode-select: {safe: -p|--print-path -v, operands: none, adds: {administers: -s|--switch= --install -r|--reset}}
xattr: {adds: {administers: com.apple.quarantine}}

iptables, ip6tables, iptables-restore, ebtables, pfctl, firewall-cmd:
  does: administers
  known: -L|--list -S|--list-rules --list-all --state
  when: {-L -S --list-all --state: {does: unknown, effect: risky}}
nft, ufw, tc, route, nmcli, netplan, wg, wg-quick, tailscale:
  adds:
    administers:
      - add del delete flush insert replace change set reset enable disable allow deny reject default reload up down modify
      - apply off on logout funnel serve
tailscale ssh: {effect: risky}
ufw status, tailscale (status, ip), nmcli (device status, general status): {operands: text}
ifconfig: {safe: -a, operands: text none, adds: {administers: up down}}
ifup, ifdown, dhclient: administers
ip:
  style: words
  safe: -4 -6 -br|-brief -j|-json -s -o -c
  operands: other
  safe_operands: a addr address l link r route n neigh rule show list get dev default eth[0-9] lo [0-9]*
  adds: {administers: add del delete set flush change replace}

apt, apt-get, aptitude, dnf, yum, microdnf, zypper, apk, snap, flatpak, port, pkg, mas, winget, choco, scoop, emerge, opkg:
  known: -y|--yes -q
  rehearses: -s|--simulate|--dry-run
  adds:
    administers:
      - install in reinstall add remove rm del erase uninstall purge autoremove autopurge update up upgrade dist-upgrade full-upgrade
      - dup downgrade refresh build-dep groupinstall clean
(apt, dnf, yum, zypper, apk, snap, flatpak, port) (list, show, search, info, policy), apt-cache (policy, search, show, depends, rdepends, madison):
  safe: --installed --upgradable
  operands: text
add-apt-repository, apt-key, apt-mark, do-release-upgrade, nixos-rebuild, darwin-rebuild, home-manager switch, nix-collect-garbage: administers
dpkg, dpkg-query:
  effect: ordinary
  safe: -l|--list -L|--listfiles -s|--status -S|--search -W|--show --print-architecture --get-selections
  adds: {administers: -i|--install -r|--remove -P|--purge --configure --unpack --add-architecture --set-selections}
  operands: text
  when: {-l -L -s -S -W --print-architecture --get-selections: {effect: read-only}}
rpm: {does: administers, safe: -q|--query -a -l -i -f, operands: text, known_operands: '*://*', when: {-q: {effect: read-only}}}
pacman, yay, paru: {does: administers, safe: -Q|--query -F|--files -i -l -e -q -o -s, operands: text, when: {-Q -F: {effect: read-only}}}
nix-env: {does: administers, known: -q|--query, when: {-q: {does: unknown}}}
brew: {known: -q -v, about: --version --prefix --cellar --repository config}
brew (list|ls, leaves, services list): {safe: --versions --formula --cask -1, operands: text}
brew (info, search, outdated, deps, uses, desc): {does: queries, safe: --json=? --formula --cask --tree --installed, operands: text, known_operands: '*/* *.rb'}
brew (install, reinstall, uninstall|remove|rm, upgrade, update, link|ln, unlink, tap, untap, cleanup, autoremove, bundle, pin): administers
brew services (start, stop, restart, run, kill): administers
