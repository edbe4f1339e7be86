# How PowerShell 7.6 reads the arguments of its common cmdlets. `commands/powershell.yaml` says what they do.
#
# A key is a name and its aliases.
#   parameters  all of its own, as `Name|Alias`; `=` takes a value, and a digit is the place for a value without a name
#   operands    those that become operands, in order; `A/B` is B inside A, and `A^B` is B beside A
#   programs    aliases on Windows that name programs elsewhere; both readings count
#   like        the POSIX command under whose name a deny or ask also sees it, with the flags for its switches
#   piped       what it may be fed: `text`, or `any` object. Otherwise its input could name files
#   prints      `items`, which may stand for files, or its own `input`; otherwise text

# Looking at files
Get-ChildItem|dir|gci:
  parameters: >-
    Path=0 LiteralPath|PSPath|LP= Filter=1 Include= Exclude= Recurse|s|r Depth= Force Name Attributes= FollowSymlink Directory|ad File|af
    Hidden|ah|h ReadOnly|ar System|as
  programs: ls
  operands: Path
  prints: items
Get-Item|gi: {parameters: Path=0 LiteralPath|PSPath|LP= Filter= Include= Exclude= Force Credential=, operands: Path, prints: items}
Test-Path:
  parameters: Path=0 LiteralPath|PSPath|LP= Filter= Include= Exclude= PathType|Type= IsValid Credential= OlderThan= NewerThan=
  operands: Path
Resolve-Path|rvpa: {parameters: Path=0 LiteralPath|PSPath|LP= Relative RelativeBasePath= Force Credential=, operands: Path, prints: items}
Get-Content|gc|type:
  parameters: >-
    ReadCount= TotalCount|First|Head= Tail|Last= Path=0 LiteralPath|PSPath|LP= Filter= Include= Exclude= Force Credential= Delimiter= Wait Raw
    Encoding= AsByteStream
  programs: cat
  operands: Path
  like: cat
Get-FileHash: {parameters: Path=0 LiteralPath|PSPath|LP= InputStream= Algorithm=1, operands: Path, prints: items}
Import-Csv|ipcsv: {parameters: Delimiter=1 Path=0 LiteralPath|PSPath|LP= UseCulture Header= Encoding=, operands: Path, prints: items}
Select-String|sls:
  parameters: >-
    Culture= InputObject= Pattern=0 Path=1 LiteralPath|PSPath|LP= Raw SimpleMatch CaseSensitive Quiet List NoEmphasis Include= Exclude= NotMatch
    AllMatches Encoding= Context=
  operands: Pattern Path
  piped: text

# Changing files
New-Item|ni: {parameters: Path=0 Name= ItemType|Type= Value|Target= Force Credential= WhatIf|wi Confirm|cf, operands: Path/Name, prints: items}
Set-Content:
  parameters: >-
    Value=1 PassThru Path=0 LiteralPath|PSPath|LP= Filter= Include= Exclude= Force Credential= WhatIf|wi Confirm|cf NoNewline Encoding= AsByteStream
  operands: Path
  piped: any
Add-Content:
  parameters: >-
    Value=1 PassThru Path=0 LiteralPath|PSPath|LP= Filter= Include= Exclude= Force Credential= WhatIf|wi Confirm|cf NoNewline Encoding= AsByteStream
  programs: ac
  operands: Path
  piped: any
Clear-Content|clc: {parameters: Path=0 LiteralPath|PSPath|LP= Filter= Include= Exclude= Force Credential= WhatIf|wi Confirm|cf, operands: Path}
Out-File:
  parameters: >-
    FilePath|Path=0 LiteralPath|PSPath|LP= Encoding=1 Append Force NoClobber|NoOverwrite Width= NoNewline InputObject= WhatIf|wi Confirm|cf
  operands: FilePath
  piped: any
Tee-Object:
  parameters: InputObject= FilePath|Path=0 LiteralPath|PSPath|LP= Append Encoding= Variable=
  programs: tee
  operands: FilePath
  piped: any
  prints: input
Export-Csv|epcsv:
  parameters: >-
    InputObject= Path=0 LiteralPath|PSPath|LP= Force NoClobber|NoOverwrite Encoding= Append Delimiter=1 UseCulture IncludeTypeInformation|ITI
    NoTypeInformation|NTI QuoteFields|QF= UseQuotes|UQ= NoHeader WhatIf|wi Confirm|cf
  operands: Path
  piped: any
Copy-Item|copy|cpi:
  parameters: >-
    Path=0 LiteralPath|PSPath|LP= Destination=1 Container Force Filter= Include= Exclude= Recurse PassThru Credential= WhatIf|wi Confirm|cf
    FromSession= ToSession=
  programs: cp
  operands: Path Destination
  like: cp Recurse=-r
  prints: items
Move-Item|mi|move:
  parameters: Path=0 LiteralPath|PSPath|LP= Destination=1 Force Filter= Include= Exclude= PassThru Credential= WhatIf|wi Confirm|cf
  programs: mv
  operands: Path Destination
  like: mv
  prints: items
Rename-Item|ren|rni:
  parameters: Path=0 LiteralPath|PSPath|LP= NewName=1 Force PassThru Credential= WhatIf|wi Confirm|cf
  operands: Path Path^NewName
  like: mv
  prints: items
Remove-Item|del|erase|rd|ri:
  parameters: Path=0 LiteralPath|PSPath|LP= Filter= Include= Exclude= Recurse Force Credential= WhatIf|wi Confirm|cf
  programs: rm rmdir
  operands: Path
  like: rm Recurse=-r Force=-f

# Moving about
Set-Location|cd|chdir|sl: {parameters: Path=0 LiteralPath|PSPath|LP= PassThru StackName=, operands: Path, like: cd, prints: items}
Push-Location|pushd: {parameters: Path=0 LiteralPath|PSPath|LP= PassThru StackName=, operands: Path, like: pushd, prints: items}
Pop-Location|popd: {parameters: PassThru StackName=, like: popd, prints: items}
Get-Location|gl|pwd: {parameters: PSProvider= PSDrive= Stack StackName=, prints: items}

# The web and processes
Invoke-WebRequest|iwr:
  parameters: >-
    UseBasicParsing Uri=0 HttpVersion= WebSession= SessionVariable|SV= AllowUnencryptedAuthentication Authentication= Credential=
    UseDefaultCredentials CertificateThumbprint= Certificate= SkipCertificateCheck SslProtocol= Token= UserAgent= DisableKeepAlive
    ConnectionTimeoutSeconds|TimeoutSec= OperationTimeoutSeconds= Headers= SkipHeaderValidation AllowInsecureRedirect MaximumRedirection=
    MaximumRetryCount= PreserveAuthorizationOnRedirect RetryIntervalSec= Method= CustomMethod|CM= PreserveHttpMethodOnRedirect UnixSocket= NoProxy
    Proxy= ProxyCredential= ProxyUseDefaultCredentials Body= Form= ContentType= TransferEncoding= InFile= OutFile= PassThru Resume
    SkipHttpErrorCheck
  programs: curl wget
  operands: Uri
  like: curl
  prints: items
Invoke-RestMethod|irm:
  parameters: >-
    FollowRelLink|FL MaximumFollowRelLink|ML= ResponseHeadersVariable|RHV= StatusCodeVariable= UseBasicParsing Uri=0 HttpVersion= WebSession=
    SessionVariable|SV= AllowUnencryptedAuthentication Authentication= Credential= UseDefaultCredentials CertificateThumbprint= Certificate=
    SkipCertificateCheck SslProtocol= Token= UserAgent= DisableKeepAlive ConnectionTimeoutSeconds|TimeoutSec= OperationTimeoutSeconds= Headers=
    SkipHeaderValidation AllowInsecureRedirect MaximumRedirection= MaximumRetryCount= PreserveAuthorizationOnRedirect RetryIntervalSec= Method=
    CustomMethod|CM= PreserveHttpMethodOnRedirect UnixSocket= NoProxy Proxy= ProxyCredential= ProxyUseDefaultCredentials Body= Form= ContentType=
    TransferEncoding= InFile= OutFile= PassThru Resume SkipHttpErrorCheck
  operands: Uri
  like: curl
  prints: items
Get-Process|gps: {parameters: Name|ProcessName=0 Id|PID= InputObject= IncludeUserName Module FileVersionInfo|FV|FVI, programs: ps, prints: items}
Stop-Process|spps: {parameters: Name|ProcessName= Id=0 InputObject= PassThru Force WhatIf|wi Confirm|cf, programs: kill, like: kill, piped: any}
Start-Sleep: {parameters: Seconds=0 Milliseconds|ms= Duration|ts=, programs: sleep}
Get-Date:
  parameters: >-
    Date|LastWriteTime=0 UnixTimeSeconds|UnixTime= Year= Month= Day= Hour= Minute= Second= Millisecond= DisplayHint= UFormat= Format= AsUTC
Get-Command|gcm:
  parameters: >-
    Name=0 Verb= Noun= Module|PSSnapin= ExcludeModule= FullyQualifiedModule= CommandType|Type= TotalCount= Syntax ShowCommandInfo
    ArgumentList|Args=1 All ListImported ParameterName= ParameterType= UseFuzzyMatching FuzzyMinimumDistance= UseAbbreviationExpansion
  prints: items

# Text and objects
Write-Output|echo: {parameters: InputObject=0 NoEnumerate, programs: write, operands: InputObject, piped: any, prints: input}
Write-Host: {parameters: Object|Msg|Message=0 NoNewline Separator= ForegroundColor= BackgroundColor=, operands: Object, piped: any}
Split-Path:
  parameters: Path=0 LiteralPath|PSPath|LP= Qualifier NoQualifier Parent Leaf LeafBase Extension Resolve IsAbsolute Credential=
  piped: any
Join-Path: {parameters: Path|PSPath=0 ChildPath=1 AdditionalChildPath=2 Resolve Credential=, piped: any}
Select-Object|select:
  parameters: InputObject= Property=0 ExcludeProperty= ExpandProperty= Unique CaseInsensitive Last= First= Skip= SkipLast= Wait Index= SkipIndex=
  piped: any
  prints: input
Where-Object|?|where:
  parameters: >-
    InputObject= FilterScript= Property=0 Value=1 EQ|IEQ CEQ NE|INE CNE GT|IGT CGT LT|ILT CLT GE|IGE CGE LE|ILE CLE Like|ILike CLike
    NotLike|INotLike CNotLike Match|IMatch CMatch NotMatch|INotMatch CNotMatch Contains|IContains CContains NotContains|INotContains CNotContains
    In|IIn CIn NotIn|INotIn CNotIn Is IsNot Not
  piped: any
  prints: input
Sort-Object:
  parameters: Stable Descending Unique Top= Bottom= InputObject= Property=0 Culture= CaseSensitive
  programs: sort
  piped: any
  prints: input
Get-Unique|gu: {parameters: InputObject= AsString OnType CaseInsensitive, piped: any, prints: input}
Group-Object|group: {parameters: NoElement AsHashTable|AHT AsString InputObject= Property=0 Culture= CaseSensitive, piped: any, prints: items}
ConvertFrom-Json: {parameters: InputObject=0 AsHashtable Depth= NoEnumerate DateKind=, piped: any, prints: items}
Measure-Object|measure:
  parameters: InputObject= Property=0 StandardDeviation Sum AllStats Average Maximum Minimum Line Word Character IgnoreWhiteSpace
  piped: any
Get-Member|gm: {parameters: InputObject= Name=0 MemberType|Type= View= Static Force, piped: any}
Format-Table|ft:
  parameters: AutoSize RepeatHeader HideTableHeaders Wrap Property=0 GroupBy= View= ShowError DisplayError Force Expand= InputObject=
  piped: any
Format-List|fl: {parameters: Property=0 GroupBy= View= ShowError DisplayError Force Expand= InputObject=, piped: any}
Format-Wide|fw: {parameters: Property=0 AutoSize Column= GroupBy= View= ShowError DisplayError Force Expand= InputObject=, piped: any}
Out-String: {parameters: Stream Width= NoNewline InputObject=, piped: any}
Out-Null: {parameters: InputObject=, piped: any}
Out-Host|oh: {parameters: Paging InputObject=, piped: any}
ConvertTo-Json: {parameters: InputObject=0 Depth= Compress EnumsAsStrings AsArray EscapeHandling=, piped: any}

# The other aliases. Their arguments are taken as they stand.
? Clear-History|clhy, Clear-Host|cls, Clear-Item|cli, Clear-ItemProperty|clp, Clear-Variable|clv, Convert-Path|cvpa, Disable-PSBreakpoint|dbp,
  Enable-PSBreakpoint|ebp, Enter-PSSession|etsn, Exit-PSSession|exsn, Export-Alias|epal, ForEach-Object|%|foreach, Format-Custom|fc, Format-Hex|fhx,
  Get-Alias|gal, Get-Clipboard|gcb, Get-Error|gerr, Get-History|ghy|h|history, Get-ItemProperty|gp, Get-ItemPropertyValue|gpv, Get-Job|gjb,
  Get-Module|gmo, Get-PSBreakpoint|gbp, Get-PSCallStack|gcs, Get-PSDrive|gdr, Get-PSSession|gsn, Get-TimeZone|gtz, Get-Variable|gv,
  Import-Alias|ipal, Import-Module|ipmo, Invoke-Command|icm, Invoke-Expression|iex, Invoke-History|ihy|r, Invoke-Item|ii, Move-ItemProperty|mp,
  New-Alias|nal, New-Module|nmo, New-PSDrive|ndr, New-PSSession|nsn, New-Variable|nv, Receive-Job|rcjb, Receive-PSSession|rcsn,
  Remove-ItemProperty|rp, Remove-Job|rjb, Remove-Module|rmo, Remove-PSBreakpoint|rbp, Remove-PSDrive|rdr, Remove-PSSession|rsn, Remove-Variable|rv,
  Rename-ItemProperty|rnp, Set-Alias|sal, Set-Clipboard|scb, Set-Item|si, Set-ItemProperty|sp, Set-PSBreakpoint|sbp, Set-Variable|set|sv,
  Start-Job|sajb, Start-Process|saps, Stop-Job|spjb, Wait-Job|wjb
: {}
