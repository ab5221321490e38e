package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

const checkout = "../.."

var (
	codeBlock = regexp.MustCompile("(?ms)^```(\\w*)(?: file=(\\S+))?\n(.*?)^```$")
	localLink = regexp.MustCompile(`\]\(([\w./-]+)(?:#[\w-]+)?\)`)
)

func eachPage(t *testing.T, test func(t *testing.T, path, text string)) {
	pages, err := filepath.Glob(checkout + "/docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("no manual: %v", err)
	}
	for _, path := range append(pages, checkout+"/README.md") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			test(t, path, string(text))
		})
	}
}

// TestManualRuns runs each page's sh blocks in order, in an empty folder. A block marked file=NAME is saved there.
func TestManualRuns(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("the manual's commands need bash")
	}
	eachPage(t, func(t *testing.T, _, text string) {
		t.Parallel()
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
		defer cancel()
		folder := t.TempDir()
		for _, block := range codeBlock.FindAllStringSubmatch(text, -1) {
			language, file, code := block[1], block[2], block[3]
			if file != "" {
				if err := os.WriteFile(filepath.Join(folder, file), []byte(code), 0o666); err != nil {
					t.Fatal(err)
				}
			} else if language == "sh" {
				command := exec.CommandContext(ctx, "bash", "-ec", code)
				command.Dir, command.WaitDelay = folder, time.Second
				if output, err := command.CombinedOutput(); err != nil {
					t.Fatalf("%s%s%v", code, output, err)
				}
			}
		}
	})
}

func TestManualLinks(t *testing.T) {
	eachPage(t, func(t *testing.T, path, text string) {
		for _, link := range localLink.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
				t.Error(err)
			}
		}
	})
}

// TestOutsideModule builds the README's Go program as a module of its own.
func TestOutsideModule(t *testing.T) {
	const module = "github.com/graphfuse/graphfuse"
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(checkout, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	path, err := filepath.Abs(checkout)
	if err != nil {
		t.Fatal(err)
	}
	// Our own requirements spare it the network.
	files := map[string]string{"go.sum": read("go.sum"), "go.mod": strings.Replace(read("go.mod"), module, "example.com/outside", 1) +
		"\nrequire " + module + " v0.0.0\nreplace " + module + " => " + strconv.Quote(path) + "\n"}
	for _, block := range codeBlock.FindAllStringSubmatch(read("README.md"), -1) {
		if block[1] == "go" {
			files["main.go"] = block[3]
		}
	}
	command := exec.CommandContext(t.Context(), "go", "run", ".")
	command.Dir, command.Env = t.TempDir(), append(os.Environ(), "GOWORK=off")
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(command.Dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	// In the paper's form, a triangle's matrix is all ones.
	if output, err := command.CombinedOutput(); err != nil || string(output) != "[1.00]\n" {
		t.Errorf("%s%v", output, err)
	}
}
