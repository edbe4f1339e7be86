# Listing, reading and changing files. A letter that takes a value on only one of GNU and BSD is left out.
ls|gls, dir:
  safe:
    - -1 -A|--almost-all -a|--all -B -b -C -c -d|--directory -F --classify=? -f -G -g -H -h|--human-readable -i|--inode
    - -k -L|--dereference -l -m -N -n -O -o -p -Q -q -r|--reverse -S -s|--size -T -t -U -u -v -X -x -Z -@ -e --color=?
    - --group-directories-first --full-time --time-style= --time= --sort= --si --block-size= --ignore= --hide= --format=
  recursive: -R|--recursive
  operands: read
  implicit: .
  lists: names
  when: {-l -g -o -n -s -i -m -C -x -R -Q -F -Z --format --full-time: {lists: text}}
eza|exa:
  safe: -1 -a|--all -l|--long -h|--header -d -D -F -r -s|--sort= -L|--level= -I|--ignore-glob= --git-ignore --icons=? --color=?
  recursive: -T|--tree -R|--recurse
  operands: read
  implicit: .
tree:
  safe: -a -d -f -i -L= -P= -I= -p -s -h -u -g -D -F -C -n -r -t -J --dirsfirst --noreport --prune --gitignore --du --charset= --filelimit=
  writes: -o=
  recursive: always
  operands: read
  implicit: .
  offer: exact
find|gfind:
  style: words
  effect: read-only
  safe:
    - ( ) ! , -H -L -P -E -a -and -o -or -not -true -false -print -print0 -printf= -ls -prune -quit -empty -depth -xdev -mount
    - -name= -iname= -path= -ipath= -wholename= -iwholename= -regex= -iregex= -regextype= -lname= -ilname= -type= -xtype=
    - -maxdepth= -mindepth= -size= -perm= -user= -group= -uid= -gid= -nouser -nogroup -links= -inum= -samefile= -fstype=
    - -mtime= -mmin= -atime= -amin= -ctime= -cmin= -newer= -anewer= -cnewer= -newermt= -newerct= -newerat= -daystart
    - -readable -writable -executable -follow -noleaf
  known: -files0-from= -fprintf== -f=
  writes: -fprint= -fprint0= -fls=
  risky: -delete -fprintf==
  execs: -exec -execdir -ok -okdir
  follows: -L -follow
  recursive: always
  operands: read
  implicit: .
  lists: paths
  when:
    -printf -ls: {lists: text}
    -delete: {operands: edit}
fd|fdfind:
  safe:
    - -H|--hidden -I|--no-ignore -u|--unrestricted -s|--case-sensitive -i|--ignore-case -g|--glob -F|--fixed-strings -q
    - -a|--absolute-path -L|--follow -p|--full-path -0|--print0 -d|--max-depth= --min-depth= --exact-depth= -t|--type=
    - -e|--extension= -E|--exclude= -S|--size= --changed-within= --changed-before= -c|--color= --max-results= -1 --no-ignore-vcs
  execs: -x|--exec -X|--exec-batch
  follows: -L|--follow
  recursive: always
  operands: text read
  implicit: .
  lists: paths
du:
  safe: -a|--all -c|--total -h|--human-readable -k -m -g -s|--summarize -x -L -b -d|--max-depth= --apparent-size --exclude= --si --time=?
  recursive: always
  operands: read
  implicit: .
df: {safe: -a -h|--human-readable -H -i|--inodes -k -m -l -P -T --total --output=?, operands: read}
stat: {safe: -L|--dereference -c|--format= --printf= -f -t -x -s -l, operands: read}
file:
  safe: -b|--brief -i|--mime -I --mime-type --mime-encoding -L|--dereference -h -k -s
  operands: read
realpath, readlink: {safe: -e -f -m -n -q -s -z -L -P --canonicalize --relative-to= --relative-base=, operands: read}
cat|gcat, zcat, gzcat, bzcat, xzcat, zstdcat: {safe: -A|--show-all -b -e -E -n|--number -s -t -T -u -v, operands: read}
bat|batcat: {safe: -p|--plain -n|--number -A -P -l|--language= -r|--line-range= --style= --color= --paging=never, operands: read}
less, more:
  safe: -N -R -r -S -F -X -i -n -E -s
  known_operands: +*
  writes: -o|--log-file= -O|--LOG-FILE=
  operands: read
  offer: exact
head|ghead: {safe: -n|--lines= -c|--bytes= -# -q|--quiet -v|--verbose -z, operands: read}
tail|gtail: {safe: -n|--lines= -c|--bytes= -# -f --follow=? -F -r -q|--quiet -v|--verbose -z --pid= --retry -s=, operands: read}
wc: {safe: -c|--bytes -m|--chars -l|--lines -L|--max-line-length -w|--words, operands: read}
md5sum, sha1sum, sha224sum, sha256sum, sha384sum, sha512sum, b2sum, cksum, sum:
  safe: -b|--binary -t|--text --tag -z -c|--check --quiet --status --ignore-missing
  operands: read
shasum: {safe: -a|--algorithm= -b -t -c|--check, operands: read}
md5: {safe: -q -r -s=, operands: read}
cmp: {safe: -b -l -s|--silent -n|--bytes= -i=, operands: read}
diff:
  safe:
    - -u --unified=? -U= -c -C= -q|--brief -s -y|--side-by-side -W|--width= -N|--new-file -a|--text -b -B -w|--ignore-all-space
    - -i -p -d -x|--exclude= -I= --color=? --suppress-common-lines --strip-trailing-cr --label=
  reads: --from-file= --to-file= -X|--exclude-from=
  # Even without -r, diff reads every file of a folder that it is given.
  recursive: always -r|--recursive
  follows: always
  operands: read
od: {safe: -A|--address-radix= -t|--format= -N|--read-bytes= -j|--skip-bytes= -a -b -c -d -o -x -v -w=?, operands: read}
hexdump|hd: {safe: -b -c -C -d -o -x -v -n= -s= -e=, operands: read}
xxd: {style: posix, safe: -a -b -c= -g= -i -l= -p|-ps -r -s= -u -e, operands: read write, offer: operands}
strings: {safe: -a -n|--bytes= -t= -#, operands: read, known_operands: '@*'}
nm, size: {safe: -a -g -u -C -D -n -S -A, operands: read, known_operands: '@*'}
readelf, objdump: {safe: -h -l -S -d -s -t -T -p -W -a -C -x, operands: read, known_operands: '@*'}
getfacl, lsattr: {safe: -a -d, recursive: -R, operands: read}

mkdir: {safe: -p|--parents -v|--verbose -m|--mode=, operands: write}
touch: {safe: -a -c|--no-create -m -d|--date= -t=, reads: -r|--reference=, operands: write}
tee: {safe: -a|--append -i|--ignore-interrupts -p, operands: write}
mktemp:
  safe: -d|--directory -q|--quiet
  known: -t -p= --tmpdir=? -u --suffix=
  operands: write
  implicit: $TMPDIR/tmp.XXXXXXXXXX
cp|gcp:
  safe: -f|--force -i -n|--no-clobber -p --preserve=? -u --update=? -v|--verbose -L|--dereference -P -H -T|--no-target-directory
  known: -s|--symbolic-link -l|--link -b --backup=? --parents -S|--suffix=
  recursive: -r|-R|--recursive -a|--archive
  follows: -L|--dereference
  target: -t|--target-directory=
  operands: copy... into
  when: {-s -l: {operands: edit... into}}
mv|gmv:
  safe: -f|--force -i -n|--no-clobber -u --update=? -v|--verbose -T|--no-target-directory
  target: -t|--target-directory=
  operands: move... into
  traits: [links]
ln:
  effect: ordinary
  known: -s|--symbolic -f|--force -n|--no-dereference -v -r|--relative -h -T
  target: -t|--target-directory=
  operands: edit... into
  when: {-s: {operands: other... into}}
  implicit: .
  traits: [links]
link: {effect: ordinary, operands: edit into, traits: [links]}
install:
  effect: ordinary
  known: -m|--mode= -o|--owner= -g|--group= -D -d|--directory -v -p -s -T
  target: -t|--target-directory=
  operands: copy... into
  when: {-d: {operands: write}}
rm|grm:
  effect: risky
  known: -f|--force -i -I -d|--dir -v|--verbose --no-preserve-root --preserve-root=? --one-file-system --interactive=?
  recursive: -r|-R|--recursive
  about: --help --version
  operands: write
rmdir: {effect: ordinary, known: -p|--parents -v, operands: write}
unlink, trash, trash-put: {effect: risky, recursive: always, operands: write}
shred: {effect: risky, known: -f -u -v -z -n|--iterations= -s|--size=, operands: write}
truncate: {effect: risky, known: -s|--size= -c, reads: -r|--reference=, operands: write}
dd: {effect: risky, reads: if=, writes: of=, known: bs= count= skip= seek= conv= status= iflag= oflag=}
mkfs, mkfs.ext2, mkfs.ext3, mkfs.ext4, mkfs.xfs, mkfs.btrfs, mkfs.vfat, mke2fs, mkswap, wipefs, blkdiscard, fdisk, sfdisk, parted:
  effect: risky
  operands: write
chmod:
  effect: ordinary
  known: -v -f -c
  instead: -x -w -r --reference=
  risky: -R|--recursive
  recursive: -R|--recursive
  operands: text write
chown, chgrp:
  effect: risky
  known: -v -f -c -h
  instead: --reference=
  recursive: -R|--recursive
  operands: text write
split, csplit: {effect: ordinary, known: -l= -b= -n= -a= -d, operands: read other, offer: exact}
patch: {effect: ordinary, known: -p|--strip= -R|--reverse -N --dry-run, chdir: -d|--directory=, reads: -i|--input=, writes: -o|--output=, operands: edit read}
vi, vim, nvim, nano, emacs, ed, ex, sponge: {effect: risky, operands: edit, traits: [interactive]}
open, xdg-open, code: {offer: exact}

tar|gtar|bsdtar:
  style: bundled
  effect: ordinary
  safe: -t|--list -z|--gzip -j|--bzip2 -J|--xz -a --zstd -v|--verbose --exclude= --wildcards --strip-components=
  known: -x|--extract -c|--create -r|--append -u|--update -p -k -O|--to-stdout -h|--dereference -T|--files-from= --delete -A
  reads: -f|--file=
  writes: -C|--directory=
  runs: -I|--use-compress-program= --to-command= -F|--info-script= --rsh-command=
  risky: -I|--use-compress-program= --to-command= --checkpoint-action= --remove-files -P|--absolute-names -f|--file=*:*
  follows: -h|--dereference
  recursive: always
  operands: text
  when:
    -t: {effect: read-only}
    -c -r -u: {effect: ordinary, operands: copy}
  offer: exact
zip:
  effect: ordinary
  known: -q -j -y -#
  risky: -m|--move -T -TT=
  recursive: -r|--recurse-paths
  follows: always
  operands: write copy
unzip:
  effect: ordinary
  safe: -l -t -v -p -Z -q
  known: -o -n -j -u -f
  writes: -d=
  operands: read text
  when: {-l -t -p -Z: {effect: read-only, offer: exact}}
zipinfo: {safe: -1 -l -h -t, operands: read text}
gzip, gunzip, bzip2, bunzip2, xz, unxz, zstd, unzstd:
  effect: ordinary
  safe: -c|--stdout -d|--decompress -l|--list -t|--test -k|--keep -f|--force -q -v -#
  recursive: -r|--recursive
  operands: edit
  when: {-c -l -t: {effect: read-only, operands: read}}
rsync:
  effect: ordinary
  known: -v -z -h -P -n|--dry-run -u -l -p -t --progress --exclude= --include=
  recursive: -r|--recursive -a|--archive
  follows: -L|--copy-links -k|--copy-dirlinks --copy-unsafe-links
  runs: -e|--rsh=
  risky: --delete --delete-after --delete-before --delete-excluded --remove-source-files
  risky_operands: '*:*'
  operands: copy... into
  offer: exact
scp: {effect: risky, known: -i= -P= -o= -F= -p -q -C, recursive: -r, follows: always, operands: copy... into}
