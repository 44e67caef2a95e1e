package loss

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"yesman/internal/checkpoint/gitdir"
	"yesman/internal/checkpoint/tree"
	"yesman/internal/platform/git"
)

const (
	// gitTime bounds the questions to one repository.
	gitTime = time.Minute
	// mostCommits bounds how far back the reflog is followed.
	mostCommits = 50
	// largestText is the size up to which git may have changed a file's line endings.
	largestText = 16 << 20
)

// notInGit drops the build products, and the files that git has as they were.
func (f finder) notInGit(ctx context.Context, suspects []suspect, began time.Time) (lost []suspect) {
	byTop, tops := map[string][]suspect{}, map[string]string{}
	for _, s := range suspects {
		if s.kind == Repository {
			lost = append(lost, s)
			continue
		}
		top := repositoryAround(filepath.Dir(f.path(s.name)), tops)
		byTop[top] = append(byTop[top], s)
	}
	for top, some := range byTop {
		lost = append(lost, f.notInRepository(ctx, top, some, began)...)
	}
	return lost
}

// repositoryAround returns the top of the working tree that holds a folder, or "". It notes its answers in known.
func repositoryAround(folder string, known map[string]string) string {
	top, found := known[folder]
	if found {
		return top
	}
	if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
		top = folder
	} else if parent := filepath.Dir(folder); parent != folder {
		top = repositoryAround(parent, known)
	}
	known[folder] = top
	return top
}

func (f finder) notInRepository(ctx context.Context, top string, suspects []suspect, began time.Time) []suspect {
	ctx, cancel := context.WithTimeout(ctx, gitTime)
	defer cancel()
	inTop := func(name string) string {
		rest, _ := filepath.Rel(top, f.path(name)) // It fails only where there is no repository.
		return filepath.ToSlash(rest)
	}
	var commits []string
	var err error
	if top != "" {
		commits, err = headsSince(ctx, top, began)
	}
	tracked := map[string]bool{}
	for i := 0; i < len(commits) && len(suspects) > 0 && err == nil; i++ {
		var blobs map[string]string
		blobs, err = blobsIn(ctx, top, commits[i])
		noteFolders(blobs, tracked)
		suspects = slices.DeleteFunc(suspects, func(s suspect) bool {
			id := blobs[inTop(s.name)]
			return id != "" && (isBlob(f.reader, s.from, id) || isBlob(f.reader, s.original, id))
		})
	}
	for i := range suspects {
		suspects[i].unasked = err != nil
	}
	return slices.DeleteFunc(suspects, func(s suspect) bool {
		folder := f.outputFolder(s)
		return folder != "" && !tracked[inTop(folder)] // What people commit is not made by a build.
	})
}

// noteFolders adds the folders that hold more than a file such as .gitkeep.
func noteFolders(blobs map[string]string, folders map[string]bool) {
	for name := range blobs {
		folder, base := tree.Split(name)
		for ; folder != "" && !folders[folder] && !strings.HasPrefix(base, "."); folder, _ = tree.Split(folder) {
			folders[folder] = true
		}
	}
}

// headsSince returns the commit that was checked out at a time, and those that have been since.
func headsSince(ctx context.Context, top string, began time.Time) (commits []string, err error) {
	head, err := git.Command(ctx, top, "rev-parse", "--revs-only", "HEAD").Output()
	if err != nil {
		return nil, err
	}
	commits = strings.Fields(string(head))
	// It fails on a branch with no commit yet, and HEAD alone must then do.
	log, _ := git.Command(ctx, top, "log", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd",
		"--max-count="+strconv.Itoa(mostCommits), "HEAD", "--").Output()
	for line := range strings.Lines(string(log)) {
		var commit string
		var moved int64
		if _, err := fmt.Sscanf(line, "%s HEAD@{%d}", &commit, &moved); err != nil {
			break
		}
		if !slices.Contains(commits, commit) {
			commits = append(commits, commit)
		}
		if moved < began.Unix() {
			break
		}
	}
	slices.Reverse(commits) // The oldest most likely has the files.
	return commits, nil
}

// blobsIn returns the id of each file in a commit, by its path.
func blobsIn(ctx context.Context, top, commit string) (map[string]string, error) {
	out, err := git.Command(ctx, top, "ls-tree", "-r", "-z", "--full-tree", commit).Output()
	blobs := map[string]string{}
	for line := range strings.SplitSeq(string(out), "\x00") {
		if about, name, found := strings.Cut(line, "\t"); found {
			blobs[name] = about[strings.LastIndexByte(about, ' ')+1:]
		}
	}
	return blobs, err
}

// isBlob reports whether git keeps a saved file under an id: as it is, with its line endings changed, or in Git LFS.
func isBlob(reader *tree.Reader, file tree.Meta, id string) bool {
	if !file.Kind.HasContent() {
		return false
	}
	newHash := sha1.New
	if len(id) == 2*sha256.Size {
		newHash = sha256.New
	}
	names := func(content []byte) bool {
		blob := newHash()
		_, _ = fmt.Fprintf(blob, "blob %d\x00%s", len(content), content)
		return fmt.Sprintf("%x", blob.Sum(nil)) == id
	}
	pointer := func(sum []byte) []byte {
		return fmt.Appendf(nil, "version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", sum, file.Size)
	}
	if file.Size <= largestText {
		content, err := reader.Content(file)
		sum := sha256.Sum256(content)
		return err == nil && (names(content) || names(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))) || names(pointer(sum[:])))
	}
	blob, whole := newHash(), sha256.New()
	_, _ = fmt.Fprintf(blob, "blob %d\x00", file.Size)
	err := reader.Copy(io.MultiWriter(blob, whole), file)
	return err == nil && (fmt.Sprintf("%x", blob.Sum(nil)) == id || names(pointer(whole.Sum(nil))))
}

// branchTips returns the commits of some branches in a saved git folder.
func branchTips(reader *tree.Reader, folder tree.Meta) (commits []string, err error) {
	state, err := gitdir.Read(reader, folder)
	commits = state.BranchTips()
	return commits[:min(len(commits), mostCommits)], err
}

// lacksAll reports whether git says that a git folder has none of the commits.
func lacksAll(gitFolder string, commits []string) bool {
	if len(commits) == 0 {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), gitTime)
	defer cancel()
	ask := git.Command(ctx, filepath.Dir(gitFolder), "--git-dir", gitFolder, "cat-file", "--batch-check")
	ask.Stdin = strings.NewReader(strings.Join(commits, "\n") + "\n")
	out, err := ask.Output()
	return err == nil && bytes.Count(out, []byte(" missing\n")) == len(commits)
}
