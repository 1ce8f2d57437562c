package main

import (
	"archive/tar"
	"debug/elf"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

func TestAnArchiveHasItsFilesUnderEachTag(t *testing.T) {
	packages := fstest.MapFS{"conda/bin/tool": {Data: []byte("the tool")}}
	base, err := files{texts: map[string]string{"etc/passwd": "users"}, links: map[string]string{"bin/sh": "busybox"}}.layer(packages)
	if err != nil {
		t.Fatal(err)
	}
	archive := filepath.Join(t.TempDir(), "tool.tar")
	tool := program("conda/bin/tool", nobody, "tool:1", "example.com/tool:2")
	if err := tool.write(archive, base, packages); err != nil {
		t.Fatal(err)
	}
	for _, tag := range tool.tags {
		parsed, err := name.NewTag(tag)
		if err != nil {
			t.Fatal(err)
		}
		written, err := tarball.ImageFromPath(archive, &parsed)
		if err != nil {
			t.Fatal(err)
		}
		got := map[string]string{}
		r := tar.NewReader(mutate.Extract(written))
		for header, err := r.Next(); err == nil; header, err = r.Next() {
			content, _ := io.ReadAll(r)
			got["/"+header.Name] = string(content) + header.Linkname
		}
		if want := map[string]string{tool.config.Entrypoint[0]: "the tool", "/etc/passwd": "users", "/bin/sh": "busybox"}; !maps.Equal(got, want) {
			t.Errorf("%s holds %v", tag, got)
		}
	}
}

func TestAMissingLibraryIsNamed(t *testing.T) {
	shell, err := elf.Open("/bin/sh")
	if err != nil {
		t.Skipf("this host has no ELF shell: %v", err)
	}
	defer shell.Close()
	needed, err := shell.ImportedLibraries()
	if err != nil || len(needed) == 0 {
		t.Skipf("this host's shell needs no library: %v", err)
	}
	content, err := os.ReadFile("/bin/sh")
	if err != nil {
		t.Fatal(err)
	}
	_, err = files{programs: map[string]string{"bin/sh": "debian/bin/sh"}}.layer(fstest.MapFS{"debian/bin/sh": {Data: content}})
	if err == nil || !strings.Contains(err.Error(), needed[0]) {
		t.Errorf("got %v, which does not name %s", err, needed[0])
	}
}
