package cli

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

// asPlugin adapts root to the name that it is run under, if that is one of the two that kubectl looks for.
func asPlugin(root *cobra.Command, commandLine []string) {
	switch strings.TrimSuffix(filepath.Base(commandLine[0]), ".exe") {
	case "kubectl-espalier":
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl espalier"}
	case "kubectl_complete-espalier":
		root.SetArgs(append([]string{cobra.ShellCompRequestCmd}, commandLine[1:]...))
	}
}
