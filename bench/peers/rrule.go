// usage: rrule ZONE DTSTART RRULE [SECOND]
// As rrule_bench, with the work of rrule_timing.hpp.
package main

import (
	"fmt"
	"log"
	"math"
	"os"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"github.com/teambition/rrule-go"
)

const listingEnd, listingSize = 3976214400, 1000

// Of this thread alone, which leaves out the collector's own.
func processorTime() float64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_THREAD, &usage); err != nil {
		log.Fatal(err)
	}
	return float64(usage.Utime.Nano() + usage.Stime.Nano())
}

func main() {
	runtime.LockOSThread()
	option, err := rrule.StrToROption(fmt.Sprintf("DTSTART;TZID=%s:%s\nRRULE:%s", os.Args[1], os.Args[2], os.Args[3]))
	if err != nil {
		log.Fatal(err)
	}
	rule, err := rrule.NewRRule(*option)
	if err != nil {
		log.Fatal(err)
	}
	work := func() (sum uint32, count int64) {
		for next, second := rule.Iterator(), int64(0); count < listingSize && second < listingEnd; count++ {
			at, _ := next()
			second = at.Unix()
			sum += uint32(second)
		}
		return
	}
	if len(os.Args) == 5 {
		first, _ := strconv.ParseInt(os.Args[4], 10, 64)
		work = func() (sum uint32, count int64) {
			for ; count < listingSize; count++ {
				sum += uint32(rule.After(time.Unix(first+count*count*7368787%31535999, 0), false).Unix())
			}
			return
		}
	}

	least, sum := math.Inf(1), uint32(0)
	for end := processorTime() + 2e8; processorTime() < end; {
		began, count := processorTime(), int64(0)
		for processorTime()-began < 2e7 {
			for enough := count + listingSize; count < enough; {
				total, answers := work()
				sum, count = total, count+answers
			}
		}
		least = math.Min(least, (processorTime()-began)/float64(count))
	}
	fmt.Println(least, sum)
}
