package main

import (
	"context"
	"os"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	"open-cluster-management.io/addon-framework/pkg/lease"
)

func connect(kubeconfig string) (kubernetes.Interface, error) {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return nil, err
	}
	return kubernetes.NewForConfig(config)
}

// runAgent renews its lease on its cluster, and keeps a ConfigMap in that cluster's namespace on the hub.
func runAgent(ctx context.Context, kubeconfig, hubKubeconfig, cluster, namespace string) error {
	spoke, err := connect(kubeconfig)
	if err != nil {
		return err
	}
	hub, err := connect(hubKubeconfig)
	if err != nil {
		return err
	}
	go lease.NewLeaseUpdater(spoke, addOnName, namespace).Start(ctx)
	signal := corev1apply.ConfigMap(addOnName, cluster).WithData(map[string]string{"message": os.Getenv("MESSAGE")})
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if _, err := hub.CoreV1().ConfigMaps(cluster).Apply(ctx, signal, metav1.ApplyOptions{FieldManager: addOnName, Force: true}); err != nil {
			klog.ErrorS(err, "Cannot reach the hub")
		}
	}, 30*time.Second)
	return nil
}
