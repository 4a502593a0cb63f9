package files

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/format/jenkinsdata"
	"flakeboard/internal/source/filelist"
)

// jenkinsBuildFolder is a build's number or, before Jenkins 1.597, its time. A copy of a permalink, such as
// lastSuccessfulBuild, does not match.
var jenkinsBuildFolder = regexp.MustCompile(`^\d[\d_-]*$`)

// jenkinsBuild is one build in a Jenkins jobs folder: JOB/builds/12.
type jenkinsBuild struct {
	job    jenkinsdata.Job
	record *filelist.File
	// choices are where the results may be, best first: junitResult.xml, the archived files, and the log.
	choices [3][]*filelist.File
}

// takeJenkinsBuilds returns a group for each Jenkins build among the files, and the files outside Jenkins's jobs.
// A layout turns this off.
func (c *collector) takeJenkinsBuilds(files []*filelist.File) (groups []*group, others []*filelist.File) {
	if c.layout != nil {
		return nil, files
	}
	byFolder := map[string]*group{}
	// jobs holds the job of each folder of builds, and owned the folders of those jobs.
	jobs, owned := map[string]jenkinsdata.Job{}, map[string]bool{}
	records := slices.DeleteFunc(slices.Clone(files), func(file *filelist.File) bool {
		return filepath.Base(file.Path) != "build.xml" || !jenkinsBuildFolder.MatchString(filepath.Base(filepath.Dir(file.Path)))
	})
	for _, file := range records {
		builds := filepath.Dir(filepath.Dir(file.Path))
		if _, known := jobs[builds]; !known && isJenkinsRecord(file) {
			jobs[builds], owned[jobFolder(builds)] = jenkinsJob(builds, len(file.Levels)-2), true
		}
	}
	for _, file := range records {
		folder := filepath.Dir(file.Path)
		builds := filepath.Dir(folder)
		if _, known := jobs[builds]; !known {
			continue
		}
		g := &group{key: file.Key, files: []*filelist.File{file}, jenkins: &jenkinsBuild{job: jobs[builds], record: file}}
		g.dated = dated{builder: builds, number: filepath.Base(folder), modified: file.Modified}
		byFolder[folder], groups = g, append(groups, g)
	}
	if len(groups) == 0 {
		return nil, files
	}
	for _, file := range files {
		folder := filepath.Dir(file.Path)
		for byFolder[folder] == nil && !owned[folder] && folder != filepath.Dir(folder) {
			folder = filepath.Dir(folder)
		}
		if g := byFolder[folder]; g != nil {
			g.addJenkinsFile(file, filepath.ToSlash(strings.TrimPrefix(file.Path, folder)))
		} else if !owned[folder] {
			others = append(others, file)
		}
	}
	sortNewestFirst(groups)
	return groups, others
}

// addJenkinsFile adds a file if it may hold results. Its name starts from the build's folder, as in "/log".
func (g *group) addJenkinsFile(file *filelist.File, name string) {
	name = strings.TrimSuffix(name, ".gz")
	if i := slices.Index([]bool{name == "/junitResult.xml", strings.HasPrefix(name, "/archive/"), name == "/log"}, true); i >= 0 {
		g.files, g.jenkins.choices[i] = append(g.files, file), append(g.jenkins.choices[i], file)
	}
}

// isJenkinsRecord also knows a damaged build.xml, by the report beside it.
func isJenkinsRecord(file *filelist.File) bool {
	if _, err := os.Stat(filepath.Join(filepath.Dir(file.Path), "junitResult.xml")); err == nil {
		return true
	}
	content, err := os.Open(file.Path)
	if err != nil {
		return false
	}
	defer content.Close()
	return jenkinsdata.IsBuildXML(content)
}

// jobFolder allows for a copy that has left out the level "builds".
func jobFolder(builds string) string {
	if filepath.Base(builds) == "builds" {
		return filepath.Dir(builds)
	}
	return builds
}

// jenkinsJob names a job as Jenkins does. For example, jobs/team/jobs/shop/branches/main is the branch "main" of
// "team/shop". The depth is that of the folder of builds below the source's path.
func jenkinsJob(builds string, depth int) (job jenkinsdata.Job) {
	folder := jobFolder(builds)
	levels := strings.Split(filepath.ToSlash(folder), "/")
	firstInSource := len(strings.Split(filepath.ToSlash(builds), "/")) - depth
	var names, axes []string
	for i := len(levels) - 1; i >= 0; i -= 2 {
		name, kind := levels[i], levels[max(i-1, 0)]
		if axis, isAxis := strings.CutPrefix(kind, "axis-"); isAxis {
			axes = slices.Insert(axes, 0, axis+"="+jenkinsdata.Unescape(name))
			if i >= 2 && levels[i-2] == "configurations" {
				names = []string{strings.Join(axes, ",")}
				i--
			}
			continue
		}
		if kind == "branches" && i == len(levels)-1 {
			job.Branch = jenkinsdata.Unescape(realName(folder))
			continue
		}
		names = slices.Insert(names, 0, name)
		// The folder above the outermost "jobs" is Jenkins's home, which is no part of a name.
		isInFolder := kind == "jobs" && (i-2 >= firstInSource || i >= 3 && levels[i-3] == "jobs")
		if kind != "modules" && !isInFolder {
			break
		}
	}
	job.Builder = strings.Join(names, "/")
	return job
}

// realName returns a branch's name. Jenkins shortens the name of the folder, as in "feature-x.1a2b3c".
func realName(folder string) string {
	if name, err := os.ReadFile(filepath.Join(folder, "name-utf8.txt")); err == nil {
		return strings.TrimSpace(string(name))
	}
	return filepath.Base(folder)
}
