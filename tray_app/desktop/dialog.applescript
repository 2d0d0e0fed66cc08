on run argv
	set {dialogKind, heading, wording, yesLabel, noLabel} to argv
	activate
	if dialogKind is "text" then
		return text returned of (display dialog wording with title heading default answer "")
	else if dialogKind is "folder" then
		return POSIX path of (choose folder with prompt heading)
	else if dialogKind is "question" then
		display dialog wording with title heading buttons {noLabel, yesLabel} default button 2 cancel button 1
	else
		display dialog wording with title heading buttons {yesLabel} default button 1
	end if
end run
