# Shows the dialog that the TIDELAMP_ variables describe, and prints the answer in UTF-8.
# It is passed on the command line, so it uses single quotes only.
$ErrorActionPreference = 'Stop'
Add-Type -AssemblyName System.Windows.Forms, System.Drawing
[Windows.Forms.Application]::EnableVisualStyles()
$kind = $env:TIDELAMP_KIND
$wording = [string]$env:TIDELAMP_TEXT -replace '\n', [Environment]::NewLine
$form = New-Object Windows.Forms.Form -Property @{
    Text = [string]$env:TIDELAMP_TITLE; Font = [Drawing.SystemFonts]::MessageBoxFont
    TopMost = $true; StartPosition = 'CenterScreen'; AutoSize = $true; AutoSizeMode = 'GrowAndShrink'
    FormBorderStyle = 'FixedDialog'; MinimizeBox = $false; MaximizeBox = $false
}

function Add-Control($parent, $type, $properties) {
    $control = New-Object ('Windows.Forms.' + $type) -Property $properties
    $parent.Controls.Add($control)
    $control
}

function Write-Answer($result, [string]$answer) {
    if ($result -eq 'Retry') { $answer = [string][char]10 + $answer } elseif ($result -ne 'OK') { exit 3 }
    $bytes = [Text.Encoding]::UTF8.GetBytes($answer + [char]10)
    [Console]::OpenStandardOutput().Write($bytes, 0, $bytes.Length)
    exit 0
}

if ($kind -eq 'folder') {
    $picker = New-Object Windows.Forms.FolderBrowserDialog -Property @{ Description = $form.Text }
    Write-Answer $picker.ShowDialog($form) $picker.SelectedPath
}

$page = Add-Control $form FlowLayoutPanel @{
    FlowDirection = 'TopDown'; AutoSize = $true; Padding = [Windows.Forms.Padding]::new(12)
}
if ($kind -eq 'report') {
    $null = Add-Control $page TextBox @{
        Multiline = $true; ReadOnly = $true; ScrollBars = 'Vertical'; TabStop = $false; Text = $wording
        Size = [Drawing.Size]::new(720, 440); Font = [Drawing.Font]::new('Consolas', 10)
    }
} else {
    $null = Add-Control $page Label @{
        AutoSize = $true; MaximumSize = [Drawing.Size]::new(440, 0); UseMnemonic = $false; Text = $wording
    }
}
$entry = if ($kind -eq 'text') { Add-Control $page TextBox @{ Width = 440 } }
if ($kind -eq 'choice') {
    $entry = Add-Control $page ListBox @{ Width = 440 }
    $entry.Items.AddRange([object[]]($env:TIDELAMP_OTHER -split '\n'))
    $entry.SelectedIndex = 0
}
$buttons = Add-Control $page FlowLayoutPanel @{ AutoSize = $true; Anchor = 'Right' }
if ($kind -eq 'text' -and $env:TIDELAMP_OTHER) {
    $null = Add-Control $buttons Button @{ AutoSize = $true; DialogResult = 'Retry'; Text = $env:TIDELAMP_OTHER }
}
$form.AcceptButton = Add-Control $buttons Button @{ AutoSize = $true; DialogResult = 'OK'; Text = $env:TIDELAMP_YES }
if ($kind -ne 'report') {
    $form.CancelButton = Add-Control $buttons Button @{ AutoSize = $true; DialogResult = 'Cancel'; Text = $env:TIDELAMP_NO }
}
$form.Add_Shown({ $form.Activate() })
Write-Answer $form.ShowDialog() $entry.Text
