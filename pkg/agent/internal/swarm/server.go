package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/apiserver/pkg/endpoints/request"
)

var paths = request.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")}

// server answers as much of the Kubernetes API as an agent needs, with no network in between.
type server struct {
	*cluster
}

func (s server) RoundTrip(r *http.Request) (*http.Response, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	response := &http.Response{StatusCode: http.StatusOK, Request: r, Header: http.Header{"Content-Type": {runtime.ContentTypeJSON}}}
	answer, err := s.answer(r)
	if refusal, ok := errors.AsType[*apierrors.StatusError](err); ok {
		refusal.ErrStatus.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
		response.StatusCode = int(refusal.ErrStatus.Code)
		answer = refusal.ErrStatus
	} else if err != nil {
		return nil, err
	}
	if watch, ok := answer.(*stream); ok {
		response.Body = watch
		return response, nil
	}
	body, err := json.Marshal(answer)
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, err
}

// answer returns a *stream, or what is to be sent as JSON.
func (s server) answer(r *http.Request) (any, error) {
	info, err := paths.NewRequestInfo(r)
	if err != nil {
		return nil, err
	}
	if !info.IsResourceRequest {
		return describe(r.URL.Path), nil
	}
	api := schema.GroupVersion{Group: info.APIGroup, Version: info.APIVersion}
	at := slices.IndexFunc(served[api.String()], func(resource metav1.APIResource) bool { return resource.Name == info.Resource })
	if at < 0 {
		return nil, apierrors.NewNotFound(api.WithResource(info.Resource).GroupResource(), info.Name)
	}
	resource := served[api.String()][at]
	k := key{resource: info.Resource, name: info.Name}
	if resource.Namespaced {
		k.namespace = info.Namespace
	}
	if info.Verb != "list" && info.Verb != "watch" {
		return s.answerForOne(r, info.Verb, k)
	}
	selector, err := labels.Parse(r.URL.Query().Get("labelSelector"))
	if err != nil {
		return nil, err
	}
	if info.Verb == "watch" {
		return s.watch(r.Context(), selection{k, selector}, api.WithKind(resource.Kind), r.URL.Query().Has("sendInitialEvents")), nil
	}
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(api.WithKind(resource.Kind + "List"))
	list.SetResourceVersion(strconv.Itoa(s.version))
	for _, o := range s.list(selection{k, selector}) {
		list.Items = append(list.Items, *o)
	}
	return list, nil
}

func (s server) answerForOne(r *http.Request, verb string, k key) (object, error) {
	stored := s.objects[k]
	resource := schema.GroupResource{Resource: k.resource}
	switch {
	case stored == nil && verb != "create" && r.Header.Get("Content-Type") != string(types.ApplyPatchType):
		return nil, apierrors.NewNotFound(resource, k.name)
	case verb == "get":
		return stored, nil
	case verb == "delete":
		next := stored.DeepCopy()
		next.SetDeletionTimestamp(new(metav1.Now()))
		return s.put(k, next)
	}
	body, err := io.ReadAll(r.Body)
	if err == nil && slices.Contains(outlined, k.resource) {
		body, err = outline(body)
	}
	if err == nil && verb == "patch" && stored != nil {
		// An apply is taken for a merge.
		before, _ := stored.MarshalJSON()
		body, err = jsonpatch.MergePatch(before, body)
	}
	next := &unstructured.Unstructured{}
	if err := cmp.Or(err, utiljson.Unmarshal(body, &next.Object)); err != nil {
		return nil, err
	}
	k.name = next.GetName()
	if verb == "create" && s.objects[k] != nil {
		return nil, apierrors.NewAlreadyExists(resource, k.name)
	}
	return s.put(k, next)
}

// describe answers discovery, and the agent's probes.
func describe(path string) any {
	switch path {
	case "/livez", "/version":
		return version.Info{GitVersion: "v1.34.3"}
	case "/api":
		return metav1.APIVersions{Versions: []string{"v1"}}
	case "/apis":
		var list metav1.APIGroupList
		for api := range served {
			if group, version, named := strings.Cut(api, "/"); named {
				list.Groups = append(list.Groups, metav1.APIGroup{Name: group, Versions: []metav1.GroupVersionForDiscovery{{GroupVersion: api, Version: version}}})
			}
		}
		return list
	}
	_, api, _ := strings.Cut(path[1:], "/")
	return metav1.APIResourceList{GroupVersion: api, APIResources: served[api]}
}
