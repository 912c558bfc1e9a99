package library_test

import (
	"testing"
	"time"

	"docstore/directory"
	"docstore/library"
	"docstore/share"
)

type office struct {
	*library.Library
	t     *testing.T
	clock time.Time
}

// newOffice has the users "boss" and "u". Boss owns space/folder/sub/doc.
func newOffice(t *testing.T) *office {
	o := &office{t: t, clock: time.Date(2025, 3, 3, 9, 0, 0, 0, time.UTC)}
	o.Library = library.New(func() time.Time { return o.clock })
	o.PutUser(directory.User{ID: "boss"})
	o.PutUser(directory.User{ID: "u"})
	o.must(o.CreateSpace("boss", "space"))
	o.must(o.CreateFolder("boss", "space", "folder"))
	o.must(o.CreateFolder("boss", "folder", "sub"))
	o.must(o.CreateDocument("boss", "sub", "doc"))
	return o
}

func (o *office) must(err error) {
	o.t.Helper()
	if err != nil {
		o.t.Fatal(err)
	}
}

func (o *office) give(item, to string, role share.Role) {
	o.t.Helper()
	o.must(o.Share("boss", share.Share{Item: item, To: to, Role: role}))
}

// nest puts each name into the group that follows it.
func (o *office) nest(names ...string) {
	for i := 1; i < len(names); i++ {
		o.Join(names[i-1], names[i])
	}
}

// has checks the role of "u".
func (o *office) has(item string, want share.Role) {
	o.t.Helper()
	if got := o.Role("u", item); got != want {
		o.t.Fatalf("role on %s is %v, want %v", item, got, want)
	}
}

func TestSharesAreInherited(t *testing.T) {
	o := newOffice(t)
	o.give("folder", "u", share.Editor)
	o.has("doc", share.Editor)
	o.has("space", share.None)
}

func TestUnshare(t *testing.T) {
	o := newOffice(t)
	o.nest("u", "sales")
	o.give("space", "sales", share.Viewer)
	o.has("doc", share.Viewer)
	o.must(o.Unshare("boss", "space", "sales"))
	o.has("doc", share.None)
}

func TestPayrollClerkOpensSalaries(t *testing.T) {
	o := newOffice(t)
	o.nest("u", "payroll", "accounting", "operations", "finance")
	o.must(o.SetRestricted("boss", "sub", true))
	o.give("sub", "finance", share.Viewer)
	o.has("doc", share.Viewer)
}
