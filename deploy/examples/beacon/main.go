// Command beacon is an example of an add-on with a manager of its own, written
// with OCM's addon-framework. Its agent tells the hub that it is there.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

const addOnName = "beacon"

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

func run() error {
	kubeconfig := flag.String("kubeconfig", "", "for the manager the hub's, for the agent its cluster's (default: the pod's account)")
	image := flag.String("image", "", "manager: the image that holds this program")
	cluster := flag.String("cluster", "", "agent: its cluster's name")
	namespace := flag.String("namespace", "", "agent: the namespace of its lease")
	hubKubeconfig := flag.String("hub-kubeconfig", hubKubeconfigFolder+"/kubeconfig", "agent: its way to the hub")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	switch {
	case flag.Arg(0) == "manager" && *image != "":
		return runManager(ctx, *kubeconfig, *image)
	case flag.Arg(0) == "agent" && *cluster != "" && *namespace != "":
		return runAgent(ctx, *kubeconfig, *hubKubeconfig, *cluster, *namespace)
	}
	return errors.New("usage: beacon -image IMAGE manager, or beacon -cluster NAME -namespace NAMESPACE agent")
}
