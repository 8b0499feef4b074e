package cli

// historyCommands look back.
var historyCommands = [...]entry{}
