# For each JSON string on standard input, prints what PowerShell's own parser makes of it. It runs none of them.
using namespace System.Management.Automation.Language

$plain = 'ScriptBlockAst', 'NamedBlockAst', 'PipelineAst', 'PipelineChainAst', 'CommandAst', 'CommandParameterAst', 'ArrayLiteralAst',
    'StringConstantExpressionAst', 'ConstantExpressionAst', 'FileRedirectionAst', 'MergingRedirectionAst'
$aliases = @{}
Get-Alias | ForEach-Object { $aliases[$_.Name] = $_.Definition }
$cmdlets = @{}
Get-Command -Module Microsoft.PowerShell.Management, Microsoft.PowerShell.Utility | ForEach-Object { $cmdlets[$_.Name] = $_ }

function Get-Text($node) {
    if ($node -is [StringConstantExpressionAst]) { $node.Value }
    elseif ($node -is [ArrayLiteralAst]) { foreach ($item in $node.Elements) { Get-Text $item } }
    elseif ($node -is [CommandParameterAst] -and $node.Argument) { "-$($node.ParameterName):" + ((Get-Text $node.Argument) -join ',') }
    else { $node.Extent.Text }
}

while ($null -ne ($line = [Console]::In.ReadLine())) {
    $errors = $null
    $tree = [Parser]::ParseInput([System.Text.Json.JsonSerializer]::Deserialize($line, [string]), [ref]$null, [ref]$errors)
    $found = @{ commands = @(); files = @(); others = @() }
    foreach ($node in $(if (-not $errors) { $tree.FindAll({ $true }, $true) })) {
        if ($node -is [CommandAst]) {
            $name = "$($node.GetCommandName())"
            $name = $aliases[$name] ?? $name
            $paths = @()
            if ($cmdlets[$name]) {
                $bound = [StaticParameterBinder]::BindCommand($node, $true)
                $paths = foreach ($key in 'Path', 'LiteralPath', 'FilePath', 'Destination', 'OutFile') {
                    if (-not $bound.BindingExceptions.Count -and $bound.BoundParameters[$key].Value) { Get-Text $bound.BoundParameters[$key].Value }
                }
            }
            $words = foreach ($element in $node.CommandElements) { (Get-Text $element) -join ',' }
            $found.commands += @{ name = $name; isCmdlet = [bool]$cmdlets[$name] -or $name -like '*-Object'; words = @($words); paths = @($paths) }
        } elseif ($node -is [FileRedirectionAst] -and $node.Location.Extent.Text -ne '$null') {
            $found.files += Get-Text $node.Location
        } elseif ($node.GetType().Name -notin $plain -and $node.Extent.Text -notin '$null', '$true', '$false') {
            $found.others += $node.GetType().Name
        }
    }
    [Console]::Out.WriteLine((ConvertTo-Json $found -Depth 4 -Compress -EscapeHandling EscapeNonAscii))
}
