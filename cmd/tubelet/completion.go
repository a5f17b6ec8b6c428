package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

// Run prints a script that completes commands, flags and their choices, and otherwise files.
func (c *completionCommand) Run(parser *kong.Context) error {
	var script strings.Builder
	if c.Shell == "fish" {
		fishCompletion(&script, parser.Model.Children)
	} else {
		if c.Shell == "zsh" {
			script.WriteString("autoload -U +X bashcompinit && bashcompinit\n")
		}
		bashCompletion(&script, parser.Model.Children)
	}
	_, err := fmt.Print(script.String())
	return err
}

// choices has each flag of a command, with its values if its placeholder lists them.
func choices(command *kong.Node) map[string]string {
	flags := map[string]string{}
	for _, f := range command.Flags {
		if flags[f.Name] = strings.ReplaceAll(f.Enum, ",", " "); strings.Contains(f.PlaceHolder, "|") {
			flags[f.Name] = strings.ReplaceAll(f.PlaceHolder, "|", " ")
		}
	}
	return flags
}

func bashCompletion(script *strings.Builder, commands []*kong.Node) {
	script.WriteString("_tubelet() {\n\tlocal word=${COMP_WORDS[COMP_CWORD]} offers=\n\tcase \"${COMP_WORDS[1]} ${COMP_WORDS[COMP_CWORD-1]} $word\" in\n")
	var names []string
	for _, command := range commands {
		flags := choices(command)
		sorted := slices.Sorted(maps.Keys(flags))
		for _, flag := range sorted {
			if flags[flag] != "" {
				fmt.Fprintf(script, "\t'%s --%s '*) offers='%s' ;;\n", command.Name, flag, flags[flag])
			}
		}
		fmt.Fprintf(script, "\t'%s '*' -'*) offers='--%s' ;;\n", command.Name, strings.Join(append(sorted, "help"), " --"))
		names = append(names, command.Name)
	}
	fmt.Fprintf(script, "\tesac\n\t[ \"$COMP_CWORD\" = 1 ] && offers='%s --help --version'\n", strings.Join(names, " "))
	script.WriteString("\tCOMPREPLY=($(compgen -W \"$offers\" -- \"$word\"))\n}\ncomplete -o default -F _tubelet tubelet\n")
}

func fishCompletion(script *strings.Builder, commands []*kong.Node) {
	for _, command := range commands {
		fmt.Fprintf(script, "complete -c tubelet -f -n __fish_use_subcommand -a %s\n", command.Name)
		flags := choices(command)
		for _, flag := range slices.Sorted(maps.Keys(flags)) {
			fmt.Fprintf(script, "complete -c tubelet -n '__fish_seen_subcommand_from %s' -l %s", command.Name, flag)
			if flags[flag] != "" {
				fmt.Fprintf(script, " -x -a '%s'", flags[flag])
			}
			script.WriteString("\n")
		}
	}
}
