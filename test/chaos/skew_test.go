package chaos

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	. "github.com/espalier-fleet/espalier/test/harness"
)

var stamp = regexp.MustCompile(`"(renewTime|lastTransitionTime)":"([^"]+)"`)

// skewRequest moves the times that an agent has just read from its clock. A Go
// program's clock cannot be set apart from the machine's, so this is how the hub gets to see a wrong one.
func skewRequest(r *http.Request, ahead time.Duration) {
	body, _ := io.ReadAll(r.Body) // What broke off is refused by the server.
	if r.Header.Get("Content-Type") == runtime.ContentTypeProtobuf {
		decoded, _, _ := scheme.Codecs.UniversalDeserializer().Decode(body, nil, nil)
		if lease, is := decoded.(*coordinationv1.Lease); is {
			body, _ = json.Marshal(lease)
			r.Header.Set("Content-Type", runtime.ContentTypeJSON)
		}
	}
	body = stamp.ReplaceAllFunc(body, func(field []byte) []byte {
		text := stamp.FindSubmatch(field)[2]
		at, err := time.Parse(time.RFC3339, string(text))
		if err != nil || time.Since(at).Abs() > 3*time.Second {
			return field
		}
		return bytes.Replace(field, text, []byte(at.Add(ahead).Format(metav1.RFC3339Micro)), 1)
	})
	r.Body = io.NopCloser(bytes.NewReader(body))
	r.ContentLength = int64(len(body))
}

func TestSkewMovesAHeartbeat(t *testing.T) {
	now := metav1.NowMicro()
	protobuf, _ := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), runtime.ContentTypeProtobuf)
	body, err := runtime.Encode(
		scheme.Codecs.EncoderForVersion(protobuf.Serializer, coordinationv1.SchemeGroupVersion),
		&coordinationv1.Lease{Spec: coordinationv1.LeaseSpec{RenewTime: &now}},
	)
	Must(t, err)
	request := httptest.NewRequestWithContext(t.Context(), http.MethodPut, "/", strings.NewReader(string(body)))
	request.Header.Set("Content-Type", runtime.ContentTypeProtobuf)
	skewRequest(request, time.Hour)
	var lease coordinationv1.Lease
	Must(t, json.NewDecoder(request.Body).Decode(&lease))
	Must(t, Equal("the skew", lease.Spec.RenewTime.Sub(now.Time).Round(time.Second), time.Hour))
}
