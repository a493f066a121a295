// Command gencrds derives the CRDs that Espalier installs from the pinned API modules, and from what controller-gen made of our own types.
package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

const ocmModule, inventoryModule = "open-cluster-management.io/api", "sigs.k8s.io/cluster-inventory-api"

// source is some file patterns in a module.
type source struct {
	module   string
	patterns []string
}

// sources are by their output folder.
var sources = map[string]source{
	"hub": {ocmModule, []string{
		"addon/v1beta1/*.crd.yaml",
		"cluster/v1/*.crd.yaml",
		"cluster/v1alpha1/*addonplacementscores.crd.yaml",
		"cluster/v1beta1/*.crd.yaml",
		"cluster/v1beta2/*.crd.yaml",
		"operator/v1/*clustermanagers.crd.yaml",
		"work/v1/*_manifestworks.crd.yaml",
		"work/v1alpha1/*.crd.yaml",
	}},
	"hub-shared": {inventoryModule, []string{"config/crd/bases/*_clusterprofiles.yaml"}},
	"agent": {ocmModule, []string{
		"cluster/v1alpha1/*clusterclaims.crd.yaml",
		"work/v1/*appliedmanifestworks.crd.yaml",
	}},
	"agent-operator": {ocmModule, []string{"operator/v1/*klusterlets.crd.yaml"}},
}

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: gencrds OWN_CRDS_FOLDER OUTPUT_FOLDER")
		os.Exit(2)
	}
	if err := generate(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func generate(own, output string) error {
	for folder, from := range sources {
		if err := from.write(filepath.Join(output, folder)); err != nil {
			return err
		}
	}
	files, _ := filepath.Glob(filepath.Join(own, "*.yaml")) // The pattern is valid.
	for _, file := range files {
		if err := derive(file, filepath.Join(output, "hub"), "# Code generated from pkg/apis by \"make generate\". DO NOT EDIT.\n"); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	return nil
}

func (s source) write(folder string) error {
	found, err := exec.CommandContext(context.Background(), "go", "list", "-m", "-f", "{{.Version}} {{.Dir}}", s.module).Output()
	if err != nil {
		return fmt.Errorf("find %s: %w", s.module, err)
	}
	version, moduleDir, _ := strings.Cut(strings.TrimSpace(string(found)), " ")
	header := fmt.Sprintf("# Code generated from %s %s by \"make generate\". DO NOT EDIT.\n", s.module, version)
	if err := os.RemoveAll(folder); err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	for _, pattern := range s.patterns {
		files, _ := filepath.Glob(filepath.Join(moduleDir, pattern))
		if len(files) == 0 {
			return fmt.Errorf("%s has no file %s", s.module, pattern)
		}
		for _, file := range files {
			if err := derive(file, folder, header); err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
		}
	}
	return nil
}

func derive(file, folder, header string) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var crd apiextensionsv1.CustomResourceDefinition
	if err := yaml.Unmarshal(data, &crd); err != nil {
		return err
	}
	for _, version := range crd.Spec.Versions {
		tighten("", version.Schema.OpenAPIV3Schema)
	}
	if crd.Spec.Group == addonv1beta1.GroupName {
		for i := range crd.Spec.Versions {
			crd.Spec.Versions[i].Storage = crd.Spec.Versions[i].Name == addonv1beta1.GroupVersion.Version
			if crd.Spec.Names.Kind == "ClusterManagementAddOn" {
				crd.Spec.Versions[i].AdditionalPrinterColumns = append(crd.Spec.Versions[i].AdditionalPrinterColumns, apiextensionsv1.CustomResourceColumnDefinition{
					Name: "CLUSTERS", Type: "string", JSONPath: ".metadata.annotations." + strings.ReplaceAll(state.Totals.Name, ".", `\.`),
				})
			}
		}
	}
	object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&crd)
	if err != nil {
		return err
	}
	unstructured.RemoveNestedField(object, "status")
	if data, err = yaml.Marshal(object); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, crd.Name+".yaml"), append([]byte(header), data...), 0o600)
}
