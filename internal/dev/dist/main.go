// Dist builds the release archives. `make dist` runs it from the root of the checkout.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const program = "./cmd/flakeboard"

func main() {
	log.SetFlags(0)
	version := flag.String("version", "dev", "the version to stamp into the program")
	output := flag.String("output", "dist", "the folder for the archives")
	flag.Parse()
	if err := release(*version, *output, flag.Args()); err != nil {
		log.Fatal("dist: ", err)
	}
}

// release writes an archive for each target, such as "linux/arm64", and their checksums.
func release(version, output string, targets []string) error {
	if err := os.MkdirAll(output, 0o777); err != nil {
		return err
	}
	shared, err := sharedFiles()
	if err != nil {
		return err
	}
	var checksums []byte
	for _, target := range targets {
		system, arch, _ := strings.Cut(target, "/")
		name, archive, err := pack(version, system, arch, shared)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		if err := os.WriteFile(filepath.Join(output, name), archive, 0o666); err != nil {
			return err
		}
		log.Println("Wrote", filepath.Join(output, name))
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return os.WriteFile(filepath.Join(output, "SHA256SUMS"), checksums, 0o666)
}

// sharedFiles are the same for every target: the manual, the licence and the shell completions.
func sharedFiles() (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, top := range []string{"README.md", "LICENSE", "docs"} {
		err := fs.WalkDir(os.DirFS("."), top, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			files[name], err = os.ReadFile(name)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	for shell, name := range map[string]string{
		"bash": "flakeboard.bash", "zsh": "_flakeboard", "fish": "flakeboard.fish", "powershell": "flakeboard.ps1",
	} {
		script, err := goCommand(nil, "run", program, "completion", shell)
		if err != nil {
			return nil, err
		}
		files["completions/"+name] = []byte(script)
	}
	return files, nil
}

func pack(version, system, arch string, shared map[string][]byte) (name string, archive []byte, err error) {
	executable, extension, write := "flakeboard", ".tar.gz", tarArchive
	if system == "windows" {
		executable, extension, write = "flakeboard.exe", ".zip", zipArchive
	}
	env := []string{"GOOS=" + system, "GOARCH=" + arch}
	files := maps.Clone(shared)
	if files[executable], err = compile(env, version); err != nil {
		return "", nil, err
	}
	if files["NOTICES.txt"], err = licenceNotices(env); err != nil {
		return "", nil, err
	}
	folder := strings.Join([]string{"flakeboard", version, system, arch}, "_")
	archive, err = write(inFolder(folder, files, executable))
	return folder + extension, archive, err
}

func compile(env []string, version string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "flakeboard-dist")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "flakeboard")
	if _, err := goCommand(env, "build", "-ldflags=-s -w -X main.version="+version, "-o", binary, program); err != nil {
		return nil, err
	}
	return os.ReadFile(binary)
}

func goCommand(env []string, args ...string) (string, error) {
	command := exec.Command("go", args...)
	command.Env = append(os.Environ(), env...)
	command.Stderr = os.Stderr
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w", args[0], err)
	}
	return string(out), nil
}
