# PowerShell's cmdlets, as `../cmdlets.yaml` leaves them: in lower case, with whole names, and with paths as operands.
_cmdlet: &cmdlet {style: words, traits: [cmdlet]}

get-childitem:
  <<: *cmdlet
  safe: -filter= -include= -exclude= -force -name -attributes= -directory -file -hidden -readonly -system -followsymlink
  recursive: -recurse -depth=
  follows: -followsymlink
  operands: list
  implicit: .
get-item, resolve-path: {<<: *cmdlet, safe: -force -relative, operands: list}
test-path: {<<: *cmdlet, safe: -pathtype= -isvalid -olderthan= -newerthan=, operands: probe}
get-content: {<<: *cmdlet, safe: -readcount= -totalcount= -tail= -force -delimiter= -wait -raw -encoding= -asbytestream, operands: read}
get-filehash, import-csv: {<<: *cmdlet, safe: -algorithm= -delimiter= -useculture -header= -encoding=, operands: read}
select-string:
  <<: *cmdlet
  safe: -culture= -raw -simplematch -casesensitive -quiet -list -noemphasis -include= -exclude= -notmatch -allmatches -encoding= -context=
  operands: text read

new-item: {<<: *cmdlet, safe: '-itemtype=[Ff]ile,[Dd]irectory -value= -force -whatif', known: -itemtype=, operands: write, traits: [cmdlet, links]}
set-content, add-content, clear-content, out-file, tee-object, export-csv:
  <<: *cmdlet
  safe: -value= -inputobject= -passthru -force -whatif -nonewline -encoding= -append -noclobber -width= -delimiter= -notypeinformation
  operands: write
copy-item: {<<: *cmdlet, safe: -force -passthru -whatif, recursive: -recurse, follows: -recurse, operands: copy... into}
move-item, rename-item: {<<: *cmdlet, safe: -force -passthru -whatif, operands: move... into, traits: [cmdlet, links]}
remove-item:
  <<: *cmdlet
  does: edits
  effect: risky
  safe: -force -whatif -filter= -include= -exclude=
  recursive: -recurse
  operands: write
  traits: [cmdlet, removes]

set-location, push-location, pop-location, get-location: {<<: *cmdlet, safe: -passthru, operands: text}
invoke-webrequest, invoke-restmethod:
  <<: *cmdlet
  safe: '-method=[Gg][Ee][Tt],[Hh][Ee][Aa][Dd] -usebasicparsing -useragent= -connectiontimeoutseconds= -skiphttperrorcheck -contenttype='
  known: -method= -custommethod= -proxy= -unixsocket=
  method: -method= -custommethod=
  sends: -body= -form= -infile=
  adds: {exposes: -infile=}
  reads: -infile=
  writes: -outfile=
  operands: url
  offer: operands

? get-process, get-date, start-sleep, write-output, write-host, select-object, where-object, sort-object, get-unique, group-object,
  measure-object, get-member, format-table, format-list, format-wide, out-string, out-null, out-host, convertto-json, convertfrom-json
: {<<: *cmdlet, safe: '*', operands: text}
get-command: {<<: *cmdlet, safe: '-name= -commandtype= -all -syntax -totalcount=', operands: none}
split-path, join-path: {<<: *cmdlet, safe: -path= -childpath= -additionalchildpath= -parent -leaf -leafbase -extension -isabsolute, operands: none}

? stop-process, stop-computer, restart-computer, set-executionpolicy, (start, stop, restart, set, new, remove)-service, set-date,
  (register, unregister)-scheduledtask, (new, set, remove)-localuser, (set, new, remove)-itemproperty, set-acl, set-mppreference
: administers
format-volume, clear-disk, remove-partition, initialize-disk, clear-recyclebin: destroys
install-module, install-psresource, install-package, install-script: installs
publish-module, publish-psresource, publish-script: releases
get-secret, get-clipboard, get-variable, send-mailmessage: exposes
# These run text as code, or change how later commands are read.
? invoke-expression, invoke-command, invoke-history, invoke-item, start-process, start-job, foreach-object, add-type, import-module,
  new-module, (set, new, import, remove)-alias, (set, new, clear, remove)-variable, set-item, new-psdrive, enter-pssession
: {traits: [unfollowed]}
