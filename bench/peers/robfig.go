// robfig/cron on the work that sched does in evaluator_bench.cpp and in the sections of compare.py.
package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/robfig/cron"
)

var start = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Prints the nanoseconds of one operation, and the sum of the answers of one round.
func measure(name string, round func() (operations int, sum uint32)) {
	total, sum, began := 0, uint32(0), time.Now()
	for time.Since(began) < 300*time.Millisecond {
		var operations int
		operations, sum = round()
		total += operations
	}
	fmt.Printf("%s\t%f\t%d\n", name, float64(time.Since(began))/float64(total), sum)
}

func calendar(phrases []string) {
	for _, phrase := range phrases {
		measure("parse_and_compile/UTC/"+phrase, func() (int, uint32) {
			for i := 0; i < 1000; i++ {
				must(cron.ParseStandard(phrase))
			}
			return 1000, 0
		})
		for _, name := range []string{"UTC", "America/New_York"} {
			zone, schedule := must(time.LoadLocation(name)), must(cron.ParseStandard(phrase))
			instants, state := make([]time.Time, 1<<16), uint64(1)
			for i := range instants {
				state = state*6364136223846793005 + 1442695040888963407
				instants[i] = start.Add(time.Duration((state>>33)%(3652*86400)) * time.Second).In(zone)
			}
			measure("next/"+name+"/"+phrase, func() (count int, sum uint32) {
				for _, at := range instants {
					sum += uint32(schedule.Next(at).Unix())
				}
				return len(instants), sum
			})
			measure("successive/"+name+"/"+phrase, func() (count int, sum uint32) {
				for at := start.In(zone); count < 1000 && at.Year() < 2096; count++ {
					at = schedule.Next(at)
					sum += uint32(at.Unix())
				}
				return count, sum
			})
		}
	}
}

// Takes the lines `name: CRON do ...` of a plan, and returns once the scheduler has their next times.
func load(path string) *cron.Cron {
	scheduler := cron.New()
	for lines := bufio.NewScanner(must(os.Open(path))); lines.Scan(); {
		_, job, _ := strings.Cut(lines.Text(), ": ")
		phrase, _, _ := strings.Cut(job, " do ")
		must(scheduler.AddFunc(phrase, func() {}))
	}
	scheduler.Start()
	scheduler.Remove(0)
	return scheduler
}

func main() {
	switch arguments := os.Args[2:]; os.Args[1] {
	case "calendar":
		calendar(arguments)
	case "load":
		load(arguments[0])
		fmt.Println("up")
		time.Sleep(time.Hour)
	case "lateness":
		late := make(chan int)
		load(arguments[0]).Schedule(cron.Every(time.Second), cron.FuncJob(func() { late <- time.Now().Nanosecond() }))
		for i := must(strconv.Atoi(arguments[1])); i > 0; i-- {
			fmt.Println(float64(<-late) / 1e6)
		}
	case "spawn":
		due := time.Now().Add(2 * time.Second).Truncate(time.Second)
		scheduler := cron.New(cron.WithSeconds())
		var ended sync.WaitGroup
		for i := must(strconv.Atoi(arguments[0])); i > 0; i-- {
			ended.Add(1)
			must(scheduler.AddFunc(fmt.Sprint(due.Second(), " * * * * *"), func() {
				must(0, exec.Command("/bin/true").Run())
				ended.Done()
			}))
		}
		scheduler.Start()
		ended.Wait()
		fmt.Println(time.Since(due).Seconds() * 1000)
	}
}
