package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func commandsPage(programs ...*cobra.Command) *page {
	p := newPage("Commands")
	p.paragraph(
		"This is what `--help` prints. A program's own flags also apply to the commands below it. [The command line](../cli.md) has what all commands share.",
	)
	var all []*cobra.Command
	for _, program := range programs {
		all = append(all, withDescendants(program)...)
	}
	index := [][]string{{"Command", "Does"}}
	for _, cmd := range all {
		index = append(index, []string{link(cmd.CommandPath()), prose(cmd.Short)})
	}
	p.table(index)
	for _, cmd := range all {
		p.command(cmd)
	}
	return p
}

// withDescendants leaves out the commands that only hold others.
func withDescendants(cmd *cobra.Command) (all []*cobra.Command) {
	if !cmd.HasParent() || !cmd.HasAvailableSubCommands() {
		all = append(all, cmd)
	}
	for _, child := range cmd.Commands() {
		if child.IsAvailableCommand() {
			all = append(all, withDescendants(child)...)
		}
	}
	return all
}

func (p *page) command(cmd *cobra.Command) {
	if cmd.HasParent() {
		p.paragraph("### " + cmd.CommandPath())
	} else {
		p.paragraph("## " + cmd.CommandPath())
	}
	if cmd.Runnable() {
		p.code("", cmd.UseLine())
	}
	for paragraph := range strings.SplitSeq(cmp.Or(cmd.Long, cmd.Short+"."), "\n\n") {
		if strings.Contains("\n"+paragraph, "\n  ") {
			p.code("", paragraph)
		} else {
			p.paragraph(prose(paragraph))
		}
	}
	flags := [][]string{{"Flag", "Default", "Meaning"}}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		kind, usage := pflag.UnquoteUsage(flag)
		name := strings.TrimSpace("--" + flag.Name + " " + kind)
		usual := ""
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		if !slices.Contains([]string{"", "false", "0", "[]"}, flag.DefValue) {
			usual = "`" + flag.DefValue + "`"
		}
		flags = append(flags, []string{"`" + name + "`", usual, prose(usage)})
	})
	p.table(flags)
	if cmd.HasExample() {
		p.code("sh", strings.ReplaceAll(strings.TrimPrefix(cmd.Example, "  "), "\n  ", "\n"))
	}
}
