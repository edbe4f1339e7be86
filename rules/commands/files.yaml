# Listing, reading and changing files. A letter that takes a value on only one of GNU and BSD is left out.
ls|gls, dir:
  safe:
    - -1 -B -b -C -c -d|--directory -F --classify=? -G -g -H -h|--human-readable -i|--inode
    - -k -L|--dereference -l -m -N -n -O -o -p -Q -q -r|--reverse -S -s|--size -t -U -u -v -X -x -Z -@ -e --color=?
    - --group-directories-first --full-time --time-style= --time= --sort= --si --block-size= --ignore= --hide= --format=
  recursive: -R|--recursive
  operands: list
  implicit: .
  lists: names
  unhides: -A|--almost-all -a|--all -f
  traits: [skips-hidden]
  # With -a it also lists `..`.
  when: {-a -f -l -g -o -n -s -i -m -C -x -R -Q -F -Z --format --full-time: {lists: text}}
eza|exa:
  safe: -1 -a|--all -l|--long -h|--header -d -D -F -r -s|--sort= -L|--level= -I|--ignore-glob= --git-ignore --icons=? --color=?
  recursive: -T|--tree -R|--recurse
  operands: list
  implicit: .
tree:
  style: letters
  depth: -L=
  unhides: -a
  traits: [skips-hidden]
  safe: -d -f -i -P= -I= -p -s -h -u -g -D -F -C -n -r -t -J --dirsfirst --noreport --prune --gitignore --du --charset= --filelimit=
  writes: -o=
  recursive: always
  operands: list
  implicit: .
  offer: exact
find|gfind:
  style: words
  effect: read-only
  safe:
    - ( ) ! , -H -L -P -E -a -and -o -or -not -true -false -print -print0 -printf= -ls -prune -quit -empty -depth -xdev -mount
    - -iname= -path= -ipath= -wholename= -iwholename= -regex= -iregex= -regextype= -lname= -ilname= -type= -xtype=
    - -mindepth= -size= -perm= -user= -group= -uid= -gid= -nouser -nogroup -links= -inum= -samefile= -fstype=
    - -mtime= -mmin= -atime= -amin= -ctime= -cmin= -newer= -anewer= -cnewer= -newermt= -newerct= -newerat= -daystart
    - -readable -writable -executable -follow -noleaf
  includes: -name=
  depth: -maxdepth=
  known: -files0-from= -f=
  writes: -fprint= -fprint0= -fls= -fprintf==
  risky: -fprintf==
  adds: {edits: -delete}
  execs: -exec -execdir -ok -okdir
  follows: -L -follow
  recursive: always
  operands: list
  implicit: .
  lists: paths
  traits: [flags-after-dashes]
  when:
    -printf -ls: {lists: text}
    -delete: {does: edits, effect: risky, operands: edit, removes: true}
fd|fdfind:
  safe:
    - -s|--case-sensitive -i|--ignore-case -g|--glob -F|--fixed-strings -q
    - -a|--absolute-path -L|--follow -p|--full-path -0|--print0 --min-depth= --exact-depth= -t|--type=
    - -e|--extension= -E|--exclude= -S|--size= --changed-within= --changed-before= -c|--color= --max-results= -1
  unhides: -H|--hidden -I|--no-ignore -u|--unrestricted --no-ignore-vcs
  depth: -d|--max-depth=
  traits: [skips-hidden, skips-ignored]
  execs: -x|--exec -X|--exec-batch
  follows: -L|--follow
  recursive: always
  operands: text list
  implicit: .
  lists: paths
du:
  safe: -a|--all -c|--total -h|--human-readable -k -m -g -s|--summarize -x -L -b -d|--max-depth= --apparent-size --exclude= --si --time=?
  recursive: always
  operands: list
  implicit: .
df: {safe: -a -h|--human-readable -H -i|--inodes -k -m -l -P -T --total --output=?, operands: list}
stat: {safe: -L|--dereference -c|--format= --printf= -f -t -x -s -l, operands: list}
file:
  safe: -b|--brief -i|--mime -I --mime-type --mime-encoding -L|--dereference -h -k -s
  operands: read
  traits: [summarises]
realpath, readlink: {safe: -e -f -m -n -q -s -z -L -P --canonicalize --relative-to= --relative-base=, operands: list}
cat|gcat: {safe: -A|--show-all -b -e -E -n|--number -s -t -T -u -v, operands: read, traits: [copies-input]}
zcat, gzcat, bzcat, xzcat, zstdcat: {safe: -q -v, operands: read}
bat|batcat: {safe: -p|--plain -n|--number -A -P -l|--language= -r|--line-range= --style= --color= --paging=never, operands: read}
more: {safe: -s, known_operands: +*, operands: read, offer: exact}
less:
  safe: -N -R -r -S -F -X -i -n -E -s
  known_operands: +*
  writes: -o|--log-file= -O|--LOG-FILE=
  operands: read
  offer: exact
head|ghead: {safe: -n|--lines= -c|--bytes= -# -q|--quiet -v|--verbose -z, operands: read, traits: [keeps-lines]}
tail|gtail: {safe: -n|--lines= -c|--bytes= -# -f --follow=? -F -r -q|--quiet -v|--verbose -z --pid= --retry -s=, operands: read, traits: [keeps-lines]}
wc: {safe: -c|--bytes -m|--chars -l|--lines -L|--max-line-length -w|--words, operands: read, traits: [summarises]}
md5sum, sha1sum, sha224sum, sha256sum, sha384sum, sha512sum, b2sum, cksum, sum:
  safe: -b|--binary -t|--text --tag -z -c|--check --quiet --status --ignore-missing
  operands: read
  traits: [summarises]
shasum: {safe: -a|--algorithm= -b -t -c|--check, operands: read, traits: [summarises]}
md5: {safe: -q -r -s=, operands: read, traits: [summarises]}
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
  when: {-q: {traits: [summarises]}}
od: {safe: -A|--address-radix= -t|--format= -N|--read-bytes= -j|--skip-bytes= -a -b -c -d -o -x -v -w=?, operands: read}
hexdump|hd: {safe: -b -c -C -d -o -x -v -n= -s= -e=, operands: read}
xxd: {style: whole, safe: -a -b -c= -g= -i -l= -p|-ps -r -s= -u -e, operands: read write, offer: operands}
strings: {safe: -a -n|--bytes= -t= -#, operands: read, known_operands: '@*'}
nm, size: {safe: -a -g -u -C -D -n -S -A, operands: read, known_operands: '@*'}
readelf: {safe: -h -l -S -d -s -t -T -p= -W -a -C -x=, operands: read, known_operands: '@*'}
objdump: {safe: -h -l -S -d -s -t -T -p -a -C -x, operands: read, known_operands: '@*'}
getfacl, lsattr: {safe: -a -d, recursive: -R, operands: list}
otool: {safe: -L -l -h -f -D -t -v, operands: read, known_operands: '@*'}
mdls, namei: {safe: -l, operands: list}
pdfinfo, ffprobe: {style: words, safe: -hide_banner -show_format -show_streams -v=, operands: read, known_operands: '*:*'}
diffstat, sdiff: {safe: -s, operands: read}

mkdir: {safe: -p|--parents -v|--verbose -m|--mode=, operands: write, traits: [makes-folders, keeps-content]}
touch: {safe: -a -c|--no-create -m -d|--date= -t=, reads: -r|--reference=, operands: write, traits: [keeps-content]}
tee: {safe: -a|--append -i|--ignore-interrupts -p, operands: write, traits: [copies-input], when: {-a: {traits: [keeps-content]}}}
mktemp:
  safe: -d|--directory -q|--quiet
  known: -t -p= --tmpdir=? -u --suffix=
  operands: write
  implicit: $TMPDIR/tmp.XXXXXXXXXX
  prints: temp-file
cp|gcp:
  safe: -f|--force -i -n|--no-clobber -p --preserve=? -u --update=? -v|--verbose -L|--dereference -P -H -T|--no-target-directory
  known: -s|--symbolic-link -l|--link -b --backup=? --parents -S|--suffix=
  suffix: -S|--suffix=
  recursive: -r|-R|--recursive -a|--archive
  follows: -L|--dereference
  target: -t|--target-directory=
  operands: copy... into
  when: {-s -l: {operands: edit... into}, -n: {traits: [keeps-content]}}
ditto:
  safe: -v -V -X --rsrc --norsrc --extattr --noextattr --acl --noacl --qtn --noqtn --nocache --arch=
  known: -c -x -k -z -j --keepParent --sequesterRsrc
  recursive: always
  operands: copy... edit
mv|gmv:
  safe: -f|--force -i -n|--no-clobber -u --update=? -v|--verbose -T|--no-target-directory
  target: -t|--target-directory=
  operands: move... into
  traits: [links]
ln:
  does: edits
  safe: -s|--symbolic -f|--force -n|--no-dereference -v -r|--relative -h -T
  target: -t|--target-directory=
  operands: edit... into
  when: {-s: {operands: input... into}}
  implicit: .
  traits: [links]
link: {effect: ordinary, operands: edit into, traits: [links]}
install:
  does: edits
  safe: -m|--mode=[0-7][0-7][0-7],0[0-7][0-7][0-7] -D -d|--directory -v -p -T
  known: -o|--owner= -g|--group= -s
  target: -t|--target-directory=
  operands: copy... into
  when: {-d: {operands: write}}
rm|grm:
  does: edits
  effect: risky
  traits: [removes]
  safe: -f|--force -i -I -d|--dir -v|--verbose --preserve-root=? --one-file-system --interactive=?
  known: --no-preserve-root
  recursive: -r|-R|--recursive
  about: --help --version
  operands: write
rmdir: {does: edits, safe: -v|--verbose --ignore-fail-on-non-empty, known: -p|--parents, operands: write}
unlink: {does: edits, effect: risky, operands: write}
trash, trash-put, gio trash: {does: edits, effect: risky, recursive: always, operands: write}
rimraf, del-cli: {does: edits, effect: risky, recursive: always, operands: write, adds: {destroys: '-g|--glob *[*?{]*'}, traits: [removes]}
shred, srm, wipe: {does: destroys, known: -f -u -v -z -n|--iterations= -s|--size=, operands: write}
trash-empty: destroys
truncate: {does: destroys, known: -s|--size= -c, reads: -r|--reference=, operands: write}
dd: {effect: risky, reads: if=, writes: of=, known: bs= count= skip= seek= conv= status= iflag= oflag=, when: {of: {does: destroys}}}
chmod:
  does: edits
  safe: -v -f -c
  instead: -x -w -r --reference=
  risky: -R|--recursive
  recursive: -R|--recursive
  operands: text write
  adds: {administers: '[ugoa+=][ugoa+=]s [+=]s [ugoa][+=][rwx]s [2467][0-7][0-7][0-7] 777 0777 666 0666 [oa]+w [oa]+rw [oa]+rwx'}
  traits: [keeps-content]
chown, chgrp:
  does: administers
  known: -v -f -c -h
  instead: --reference=
  recursive: -R|--recursive
  operands: text write
chattr, setfacl, setcap, chflags, chcon, restorecon: administers
split, csplit: {effect: ordinary, known: -l= -b= -n= -a= -d, runs: --filter=, operands: read other, offer: exact}
patch: {effect: ordinary, known: -p|--strip= -R|--reverse -N --dry-run, chdir: -d|--directory=, reads: -i|--input=, writes: -o|--output=, operands: edit read}
dos2unix, unix2dos: {does: edits, safe: -q -k, operands: edit}
vi, vim, nvim, nano, emacs, ed, ex, sponge: {effect: risky, operands: edit, traits: [interactive]}
open, xdg-open, code: {offer: exact}
