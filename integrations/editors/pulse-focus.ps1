# Reports the file that a Windows editor shows to `pulse watch` inside WSL, from the title of the
# foreground window. Only the file's name is sent, and only for the listed editors.
#
#   .\pulse-focus.ps1 -Token (wsl -- pulse watch --token)
param(
    [Parameter(Mandatory)] [string] $Token,
    [int] $Port = 7077,
    [string[]] $Editors = @('Code', 'Cursor', 'devenv', 'idea64', 'notepad++', 'sublime_text', 'Zed')
)

Add-Type -Namespace Pulse -Name Window -MemberDefinition @'
[DllImport("user32.dll")] public static extern IntPtr GetForegroundWindow();
'@

function Get-FocusedFile {
    $window = [Pulse.Window]::GetForegroundWindow()
    $editor = Get-Process -Name $Editors -ErrorAction SilentlyContinue |
        Where-Object MainWindowHandle -EQ $window | Select-Object -First 1
    # As in "* cart.py - shop - Visual Studio Code".
    if ($editor.MainWindowTitle -match '[\w.-]+\.[A-Za-z]\w*(?=\s|$)') { $Matches[0] }
}

$reported = $null
while ($true) {
    $file = Get-FocusedFile
    if ($file -and $file -ne $reported) {
        $report = @{ type = 'focus_changed'; path = $file; cwd = '' } | ConvertTo-Json -Compress
        try {
            Invoke-RestMethod "http://127.0.0.1:$Port/" -Method Post -ContentType 'application/json' `
                -Headers @{ Authorization = "Bearer $Token" } `
                -Body ([Text.Encoding]::UTF8.GetBytes($report)) | Out-Null
        } catch {
            Write-Warning "Pulse did not take ${file}: $_"
        }
        $reported = $file
    }
    Start-Sleep -Seconds 1
}
