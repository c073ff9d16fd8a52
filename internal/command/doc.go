// Package command carries out the rffbank command's verbs, and tells the user how they went.
// Its results are text for a terminal, or the JSON that docs/command-line.md promises.
package command
