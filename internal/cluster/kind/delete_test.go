package kind

import (
	"slices"
	"testing"
)

func TestCleanLeavesAClusterThatAnotherContainersRunIsUsing(t *testing.T) {
	fakeDocker(t, `case $* in
info*) echo '{"ServerVersion": "28"}' ;;
ps*cluster=*) echo node ;;
ps*) echo seatrial-4194304-1; echo seatrial-4194304-2 ;;
inspect*-1-control-plane) echo 0 ;;
inspect*-2-control-plane) echo 2 ;;
esac`)
	if removed, err := clean(t.Context()); err != nil || !slices.Equal(removed, []string{"seatrial-4194304-1"}) {
		t.Errorf("it has removed %v: %v", removed, err)
	}
}
