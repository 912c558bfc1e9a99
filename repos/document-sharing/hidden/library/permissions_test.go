package library_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"docstore/directory"
	"docstore/library"
	"docstore/share"
	"docstore/tree"
)

func (o *office) restrict(item string, restricted bool) {
	o.t.Helper()
	o.must(o.SetRestricted("boss", item, restricted))
}

func (o *office) fails(err, want error) {
	o.t.Helper()
	if !errors.Is(err, want) {
		o.t.Fatalf("got %v, want %v", err, want)
	}
}

func (o *office) lists(folder string, want ...string) {
	o.t.Helper()
	got, err := o.List("u", folder)
	if err != nil || !slices.Equal(got, want) {
		o.t.Fatalf("%s lists %v, %v; want %v", folder, got, err, want)
	}
}

func TestGroupsNestToAnyDepth(t *testing.T) {
	o := newOffice(t)
	names := []string{"u"}
	for i := range 40 {
		names = append(names, fmt.Sprint("g", i))
	}
	o.nest(names...)
	o.give("space", "g39", share.Commenter)
	o.has("doc", share.Commenter)
}

func TestEveryBranchOfGroupsCounts(t *testing.T) {
	o := newOffice(t)
	o.nest("u", "a", "b", "c", "all")
	o.nest("u", "x", "b", "y", "z")
	o.give("space", "all", share.Viewer)
	o.give("sub", "z", share.Editor)
	o.has("folder", share.Viewer)
	o.has("doc", share.Editor)
}

func TestGroupLoops(t *testing.T) {
	o := newOffice(t)
	o.nest("u", "a", "b", "c", "d", "a")
	o.nest("c", "c")
	o.give("folder", "d", share.Viewer)
	o.has("doc", share.Viewer)
	o.has("space", share.None)
}

func TestOuterMembersAreNotInInnerGroups(t *testing.T) {
	o := newOffice(t)
	o.nest("payroll", "finance")
	o.nest("u", "finance")
	o.give("space", "payroll", share.Viewer)
	o.has("doc", share.None)
}

func TestRegroupingAppliesAtOnce(t *testing.T) {
	o := newOffice(t)
	o.nest("u", "a", "b", "c", "d")
	o.give("space", "d", share.Viewer)
	o.give("space", "e", share.Editor)
	o.has("doc", share.Viewer)
	o.Join("d", "e")
	o.has("doc", share.Editor)
	o.Leave("b", "c")
	o.has("doc", share.None)
}

func TestRestrictedFolderIsHiddenFromTheWholeCompany(t *testing.T) {
	o := newOffice(t)
	o.nest("u", "team", "sales", "region", "everyone")
	o.give("space", "everyone", share.Viewer)
	o.must(o.CreateFolder("boss", "space", "open"))
	o.restrict("folder", true)
	o.lists("space", "open")
	_, err := o.List("u", "folder")
	o.fails(err, library.ErrNotFound)
	_, err = o.Read("u", "doc")
	o.fails(err, library.ErrNotFound)
}

func TestRestrictedDocumentInheritsNothing(t *testing.T) {
	o := newOffice(t)
	o.give("sub", "u", share.Editor)
	o.restrict("doc", true)
	o.has("doc", share.None)
	o.give("doc", "u", share.Viewer)
	o.has("doc", share.Viewer)
}

func TestRestrictedFolderPassesOnOnlyItsOwnShares(t *testing.T) {
	o := newOffice(t)
	o.give("space", "u", share.Manager)
	o.give("folder", "u", share.Viewer)
	o.restrict("folder", true)
	for _, item := range []string{"folder", "sub", "doc"} {
		o.has(item, share.Viewer)
	}
}

func TestNearestRestrictionIsTheLimit(t *testing.T) {
	o := newOffice(t)
	o.restrict("folder", true)
	o.restrict("sub", true)
	o.give("folder", "u", share.Editor)
	o.has("sub", share.None)
	o.has("doc", share.None)
	o.give("sub", "u", share.Commenter)
	o.has("doc", share.Commenter)
}

func TestOwnershipIsInheritedLikeAShare(t *testing.T) {
	o := newOffice(t)
	o.must(o.CreateSpace("u", "home"))
	o.must(o.SetRestricted("u", "home", true))
	o.must(o.Share("u", share.Share{Item: "home", To: "boss", Role: share.Editor}))
	o.must(o.Move("boss", "folder", "home"))
	o.has("doc", share.Manager)
	o.restrict("sub", true)
	o.has("folder", share.Manager)
	o.has("sub", share.None)
	o.has("doc", share.None)
}

func TestMovingAFolderOutEndsAccessToAllInside(t *testing.T) {
	o := newOffice(t)
	o.must(o.CreateSpace("boss", "private"))
	o.give("space", "u", share.Viewer)
	items := []string{"folder", "sub", "doc"}
	for _, item := range items {
		o.has(item, share.Viewer)
	}
	o.must(o.Move("boss", "folder", "private"))
	for _, item := range items {
		o.has(item, share.None)
	}
}

func TestMovedFolderTakesOnItsNewPlace(t *testing.T) {
	o := newOffice(t)
	o.must(o.CreateSpace("boss", "team"))
	o.give("team", "u", share.Editor)
	o.give("doc", "u", share.Viewer)
	o.has("doc", share.Viewer)
	o.must(o.Move("boss", "folder", "team"))
	o.has("doc", share.Editor)
	o.must(o.Unshare("boss", "team", "u"))
	o.has("doc", share.Viewer)
}

func TestNewShareBelowTheOldOneAppliesAtOnce(t *testing.T) {
	o := newOffice(t)
	o.give("space", "u", share.Viewer)
	o.fails(o.Write("u", "doc", "draft"), library.ErrForbidden)
	o.give("folder", "u", share.Editor)
	o.must(o.Write("u", "doc", "draft"))
}

func TestNewShareAboveTheOldOneAppliesAtOnce(t *testing.T) {
	o := newOffice(t)
	o.nest("u", "editors")
	o.give("sub", "u", share.Viewer)
	o.has("doc", share.Viewer)
	o.give("space", "editors", share.Editor)
	o.has("doc", share.Editor)
}

func TestRestrictingAppliesAtOnce(t *testing.T) {
	o := newOffice(t)
	o.give("space", "u", share.Editor)
	o.has("doc", share.Editor)
	o.restrict("folder", true)
	o.has("doc", share.None)
}

func TestLiftingARestrictionAppliesAtOnce(t *testing.T) {
	o := newOffice(t)
	o.give("space", "u", share.Editor)
	o.give("doc", "u", share.Viewer)
	o.restrict("folder", true)
	o.has("doc", share.Viewer)
	o.restrict("folder", false)
	o.has("doc", share.Editor)
}

func TestHighestRoleWinsNearOrFar(t *testing.T) {
	o := newOffice(t)
	o.give("space", "u", share.Viewer)
	o.give("folder", "u", share.Editor)
	o.give("doc", "u", share.Commenter)
	o.has("doc", share.Editor)
	o.give("folder", "u", share.Viewer)
	o.has("doc", share.Commenter)
}

func TestSharesExpireOnTheInstant(t *testing.T) {
	o := newOffice(t)
	o.must(o.Share("boss", share.Share{Item: "space", To: "u", Role: share.Viewer, Expires: o.clock.Add(2 * time.Hour)}))
	o.must(o.Share("boss", share.Share{Item: "sub", To: "u", Role: share.Editor, Expires: o.clock.Add(time.Hour)}))
	o.clock = o.clock.Add(time.Hour - time.Nanosecond)
	o.has("doc", share.Editor)
	o.clock = o.clock.Add(time.Nanosecond)
	o.has("doc", share.Viewer)
	o.clock = o.clock.Add(time.Hour)
	o.has("doc", share.None)
}

func TestGuestsAndDeactivatedUsers(t *testing.T) {
	o := newOffice(t)
	o.give("space", "u", share.Manager)
	o.has("doc", share.Manager)
	o.PutUser(directory.User{ID: "u", Guest: true})
	o.must(o.Comment("u", "doc", "fine"))
	o.fails(o.Write("u", "doc", "draft"), library.ErrForbidden)
	o.PutUser(directory.User{ID: "u", Deactivated: true})
	o.has("doc", share.None)
}

func TestOnlyManagersManage(t *testing.T) {
	o := newOffice(t)
	o.fails(o.SetRestricted("u", "sub", true), library.ErrNotFound)
	o.give("space", "u", share.Editor)
	o.fails(o.Share("u", share.Share{Item: "sub", To: "u", Role: share.Manager}), library.ErrForbidden)
	o.fails(o.Unshare("u", "space", "u"), library.ErrForbidden)
	o.fails(o.SetRestricted("u", "sub", true), library.ErrForbidden)
	o.fails(o.Move("u", "doc", "space"), library.ErrForbidden)
	o.fails(o.Share("boss", share.Share{Item: "sub", To: "u"}), library.ErrBadRole)
	o.has("doc", share.Editor)
}

func TestImpossibleMovesChangeNothing(t *testing.T) {
	o := newOffice(t)
	o.give("space", "u", share.Viewer)
	o.give("sub", "u", share.Manager)
	o.fails(o.Move("u", "doc", "space"), library.ErrForbidden)
	o.fails(o.Move("boss", "folder", "sub"), tree.ErrLoop)
	o.fails(o.Move("boss", "sub", "doc"), tree.ErrNotFolder)
	o.fails(o.Move("boss", "missing", "space"), library.ErrNotFound)
	o.fails(o.Move("boss", "doc", "missing"), library.ErrNotFound)
	o.lists("sub", "doc")
}
