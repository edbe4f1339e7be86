# Searching and transforming text.
zgrep: {safe: -E -F -i -v -w -x -c -l -n -o -h -H -A= -B= -C= -m=, operands: text read, traits: [searches]}
grep|ggrep, egrep, fgrep:
  safe:
    - -E|--extended-regexp -F|--fixed-strings -G -P|--perl-regexp -i|--ignore-case -v|--invert-match -w|--word-regexp -x|--line-regexp
    - -c|--count -L|--files-without-match -l|--files-with-matches -m|--max-count= -o|--only-matching -q|--quiet|--silent
    - -s|--no-messages -b|--byte-offset -H|--with-filename -h|--no-filename -n|--line-number -T -Z|--null -z|--null-data -U
    - -A|--after-context= -B|--before-context= -C|--context= -# -a|--text -I --binary-files= --color|--colour=? --line-buffered
    - --label= --no-group-separator --group-separator=
  instead: -e|--regexp= -f|--file=
  reads: -f|--file= --exclude-from=
  includes: --include=
  excludes: --exclude= --exclude-dir=
  recursive: -r|--recursive -R|--dereference-recursive -d|--directories=
  follows: -R|--dereference-recursive
  operands: text read
  implicit: .
  when: {-l -L: {lists: paths}, --label: {lists: text}, -l -L -c -q: {traits: [summarises]}}
  traits: [searches, keeps-lines]
rg:
  effect: read-only
  safe:
    - -i|--ignore-case -S|--smart-case -s|--case-sensitive -F|--fixed-strings -w|--word-regexp -x|--line-regexp -v|--invert-match
    - -U|--multiline --multiline-dotall -P|--pcre2 -a|--text -m|--max-count= -E|--encoding= --engine= --crlf --binary -j|--threads=
    - -T|--type-not= --type-list -L|--follow
    - --no-config --max-filesize= --one-file-system
    - -A|--after-context= -B|--before-context= -C|--context= -n|--line-number -N|--no-line-number -H|--with-filename -I|--no-filename
    - -o|--only-matching -r|--replace= -c|--count --count-matches -l|--files-with-matches --files-without-match -q|--quiet -0|--null
    - -p|--pretty --heading --no-heading --column --vimgrep --json --color= --colors= --trim --passthru --stats -b|--byte-offset
    - -M|--max-columns= --max-columns-preview --sort= --sortr= --no-messages --line-buffered --context-separator=
  instead: -e|--regexp= -f|--file= --files
  reads: -f|--file= --ignore-file=
  includes: -g|--glob=
  unhides:
    - -.|--hidden -u|--unrestricted --no-ignore --no-ignore-vcs --no-ignore-parent --no-ignore-dot --no-ignore-global --iglob=
    - -t|--type= --type-add= --glob-case-insensitive
  depth: -d|--max-depth=
  traits: [skips-hidden, skips-ignored, searches, file-types]
  known: -z|--search-zip --pre-glob=
  risky: --pre= --hostname-bin=
  runs: --pre= --hostname-bin=
  follows: -L|--follow
  recursive: always
  operands: text read
  implicit: .
  when:
    -l --files-without-match: {lists: paths}
    --files: {lists: paths, operands: text list}
    -l --files-without-match -c --count-matches -q: {traits: [summarises]}
ag:
  # -A and -B take the next word only if that is a number.
  safe: -i -s -S -l -L -c -w -v -Q -o -G= -m= --ignore= --depth=
  unhides: -u --hidden
  traits: [skips-hidden, searches]
  when: {-l -L -c: {traits: [summarises]}}
  recursive: always
  operands: text read
  implicit: .
sed|gsed:
  language: sed
  safe: -n|--quiet|--silent -E|-r|--regexp-extended -s|--separate -u|--unbuffered -z|--null-data --posix --sandbox
  suffix: -i|-I|--in-place=?
  script: -e|--expression=
  instead: -e|--expression= -f|--file=
  code: -f|--file=
  known: -i|-I|--in-place=?*/*
  operands: inline read
  when: {-i: {operands: inline edit, offer: operands}}
awk, gawk, mawk, nawk:
  language: awk
  style: posix
  safe: -F|--field-separator= -v|--assign=
  code: -f|--file= -e|--source= -i|--include= -l|--load= -E|--exec=
  instead: -f|--file= -e|--source= -E|--exec=
  known_operands: /inet*
  operands: inline read
jq|gojq:
  language: jq
  safe:
    - -r|--raw-output -j|--join-output -c|--compact-output -n|--null-input -s|--slurp -R|--raw-input -e|--exit-status -S|--sort-keys
    - -a|--ascii-output -C|--color-output -M|--monochrome-output --tab --indent= --arg== --argjson== --stream --seq --unbuffered
  reads: --slurpfile== --rawfile==
  known: -f|--from-file -L= --args --jsonargs
  operands: inline read
yq:
  language: yq
  traits: [script-or-file]
  safe: -r -P|--prettyPrint -o|--output-format= -p|--input-format= -I|--indent= -N|--no-doc -e|--exit-status -C -M -n -i|--inplace
  operands: inline read
  when: {-i: {operands: inline edit, offer: operands}}
yq eval|e, yq eval-all|ea:
  language: yq
  traits: [script-or-file]
  safe: -r -P -o|--output-format= -I|--indent= -N -e -i|--inplace
  operands: inline read
  when: {-i: {operands: inline edit, offer: operands}}
sort|gsort:
  effect: read-only
  safe:
    - -b -d -f|--ignore-case -g -h|--human-numeric-sort -i -M -n|--numeric-sort -R -r|--reverse -V|--version-sort -c -C -m -s|--stable
    - -u|--unique -z -k|--key= -t|--field-separator= -S|--buffer-size= --parallel=
  writes: -o|--output=
  risky: --compress-program=
  runs: --compress-program=
  operands: read
  traits: [keeps-lines]
  offer: operands
uniq: {style: posix, safe: -c|--count -d|--repeated -D -u|--unique -i|--ignore-case -f= -s= -w= -z, operands: read write, offer: operands, traits: [keeps-lines]}
cut: {safe: -b|--bytes= -c|--characters= -d|--delimiter= -f|--fields= -s -n -z --complement --output-delimiter=, operands: read}
tr: {safe: '*', operands: text}
nl: {safe: -b|--body-numbering= -n|--number-format= -s= -v= -w|--number-width= -i= -p, operands: read}
tac, rev, tsort: {operands: read}
paste: {safe: -d|--delimiters= -s|--serial -z, operands: read}
comm: {safe: -1 -2 -3 -i, operands: read}
join: {safe: -1= -2= -a= -e= -j= -o= -t= -v= -i, operands: read}
column: {safe: -t|--table -s|--separator= -o= -c= -x, operands: read}
fold, fmt: {safe: -s -b -u -w|--width= -#, operands: read}
expand, unexpand: {safe: -a -i -t|--tabs=, operands: read}
shuf: {safe: -n|--head-count= -i|--input-range= -r -z, writes: -o|--output=, operands: read, offer: operands}
base64, base32:
  safe: -d|--decode -D -w|--wrap= -i
  writes: -o|--output=
  operands: read
  offer: operands
iconv: {safe: -f|--from-code= -t|--to-code= -c -s -l, writes: -o|--output=, operands: read, offer: operands}
numfmt: {safe: --to= --from= --suffix= --field= --format= --padding=, operands: text}
factor: {operands: text}
bc: {safe: -l|--mathlib -q|--quiet, operands: read}
cloc, tokei, scc: {recursive: always, operands: read, implicit: ., traits: [summarises]}
xmllint: {safe: --format --noout --nonet --xpath=, writes: -o|--output=, known_operands: '*://*', operands: read, offer: operands}
envsubst: {offer: exact}
json.tool: {safe: --sort-keys --indent= --compact --no-ensure-ascii --json-lines, operands: read write}
sd: {safe: -F|--fixed-strings -s -f|--flags= -n=, operands: text text edit}
col: {safe: -b -x, operands: none}
pr, look: {operands: read}
