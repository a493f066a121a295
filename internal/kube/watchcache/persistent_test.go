package watchcache

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
)

func TestAListSucceedsSoonAfterTheServerIsBack(t *testing.T) {
	for _, fault := range []error{errors.New("connection refused"), apierrors.NewUnauthorized(""), apierrors.NewInternalError(errors.New("etcd has no leader"))} {
		t.Run(fault.Error(), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				back := time.Now().Add(10 * time.Minute)
				source := Persistent(&cache.ListWatch{ListWithContextFunc: func(context.Context, metav1.ListOptions) (runtime.Object, error) {
					if time.Now().Before(back) {
						return nil, fault
					}
					return &corev1.ConfigMapList{}, nil
				}})
				if _, err := source.ListWithContext(t.Context(), metav1.ListOptions{}); err != nil || time.Since(back) > 5*time.Second {
					t.Errorf("under %q: got %v, %s after the server's return", fault, err, time.Since(back))
				}
			})
		})
	}
}
