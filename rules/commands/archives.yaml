# Archives, copies between machines, and backups.
tar|gtar|bsdtar:
  style: bundled
  effect: ordinary
  safe: -t|--list -c|--create -z|--gzip -j|--bzip2 -J|--xz -a --zstd -v|--verbose --exclude= --wildcards --strip-components=
  known: -x|--extract|--get -r|--append -u|--update -p -k -O|--to-stdout -T|--files-from= --delete -A
  reads: -f|--file=
  writes: --index-file= -g|--listed-incremental= --volno-file=
  base: -C|--directory=
  runs: -I|--use-compress-program= --to-command= -F|--info-script= --rsh-command=
  risky: -I|--use-compress-program= --to-command= --checkpoint-action= --remove-files -P|--absolute-names -f|--file=*:*
  adds: {destroys: --remove-files --recursive-unlink}
  follows: -h|--dereference
  recursive: always
  operands: text
  when:
    -t: {effect: read-only}
    -x: {does: unknown, writes: -C}
    -x+-O: {does: reads, effect: read-only, safe: -x -O}
    -c -r -u --delete -A: {does: edits, effect: ordinary, operands: copy, writes: -f}
  offer: exact
zip:
  does: edits
  effect: ordinary
  safe: -q|--quiet -j|--junk-paths -y -#
  risky: -m|--move -T|--test -TT|--unzip-command=
  runs: -TT|--unzip-command=
  writes: -O|--out|--output-file= -lf|--logfile-path=
  recursive: -r|--recurse-paths
  follows: always
  operands: write copy
unzip:
  effect: ordinary
  safe: -l -t -v -p -Z -q
  known: -o -n -j -u -f -P=
  writes: -d=
  operands: read text
  when: {-l -t -p -Z: {effect: read-only, offer: exact}}
zipinfo: {safe: -1 -l -h -t, operands: read text}
7z (l, t), unrar (l, t): {operands: read text}
gzip, gunzip, pigz, bzip2, bunzip2, xz, unxz, zstd, unzstd:
  effect: ordinary
  safe: -c|--stdout -d|--decompress -z|--compress -l|--list -t|--test -k|--keep -f|--force -q -v -#
  recursive: -r|--recursive
  operands: edit
  # Among the flags for a mode the last one wins, so beside -d or -z only -c is sure to write nothing.
  when:
    -l -t: {effect: read-only, operands: read}
    -d -z: {effect: ordinary, operands: edit}
    -c: {effect: read-only, operands: read}

rsync:
  effect: ordinary
  known: -v -z -h -P -u -l -p -t --progress --exclude= --include=
  rehearses: -n|--dry-run
  recursive: -r|--recursive -a|--archive
  follows: -L|--copy-links -k|--copy-dirlinks --copy-unsafe-links
  runs: -e|--rsh=
  writes: --log-file= --write-batch= --only-write-batch= --backup-dir= --partial-dir= -T|--temp-dir=
  adds: {destroys: --delete|--del --delete-after --delete-before --delete-during --delete-delay --delete-excluded --remove-source-files}
  risky_operands: '*:*'
  operands: copy... into
  offer: exact
  traits: [uploads]
scp: {effect: risky, known: -i= -P= -o= -F= -J= -p -q -C, recursive: -r, follows: always, operands: copy... into, traits: [uploads]}
rclone: {rehearses: -n|--dry-run, known: -P|--progress -v --config=, about: version, traits: [shares-flags]}
rclone (sync, bisync, move, moveto, delete, deletefile, purge, rmdir, rmdirs, cleanup, dedupe): destroys
rclone (copy, copyto, copyurl): {operands: other, offer: exact, traits: [uploads]}
rclone (rcat, link, serve, config show, config dump, reveal): exposes
rclone (ls, lsd, lsl, lsf, lsjson, size, tree, about, listremotes): {does: queries, safe: -R --max-depth=, operands: text, known_operands: ':* [/.~]*'}
restic: {known: -r|--repo=, rehearses: -n|--dry-run, about: version, traits: [shares-flags]}
restic (forget, prune, restore, rewrite, key remove), borg (delete, prune, compact, recreate), kopia snapshot (delete, expire): destroys
restic (snapshots, stats), kopia snapshot list: {does: queries, safe: --json -c|--compact --latest=, operands: text}
restic backup, borg key export, restic cat, croc, wormhole, magic-wormhole, ffsend, termbin, pastebinit, wgetpaste: exposes
duplicity: {adds: {destroys: remove-* cleanup}}
tmutil (delete, deletelocalsnapshots, thinlocalsnapshots), timeshift, snapper (delete, rollback), unison: destroys
fdupes, jdupes: {adds: {destroys: -d|--delete}}
s3cmd, mc: {adds: {destroys: del rm rb --delete-removed --remove, exposes: put}}
