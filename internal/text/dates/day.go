package dates

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

var tokenPattern = regexp.MustCompile(`\d+|\pL+`)

// parseDay reads a calendar day: three numbers, or two and the name of a month.
func parseDay(text string, order Order) (time.Time, error) {
	var numbers []string
	var month int
	for _, token := range tokenPattern.FindAllString(text, -1) {
		switch named := monthNamed(token); {
		case token[0] <= '9':
			numbers = append(numbers, token)
		case named != 0 && month == 0:
			month = named
		case !isFiller(token):
			return time.Time{}, errNotADate
		}
	}
	switch {
	case month != 0 && len(numbers) == 2 && len(numbers[0]) == 4:
		return calendarDay(numbers[0], month, number(numbers[1]))
	case month != 0 && len(numbers) == 2:
		return calendarDay(numbers[1], month, number(numbers[0]))
	case month != 0 || len(numbers) != 3:
		return time.Time{}, errNotADate
	case len(numbers[0]) == 4:
		return calendarDay(numbers[0], number(numbers[1]), number(numbers[2]))
	}
	// Those who write dots put the day first.
	return yearLast(numbers, order, strings.Count(text, ".") >= 2)
}

func yearLast(numbers []string, order Order, dotted bool) (time.Time, error) {
	first, second, year := number(numbers[0]), number(numbers[1]), numbers[2]
	dayFirst, dayErr := calendarDay(year, second, first)
	monthFirst, monthErr := calendarDay(year, first, second)
	switch {
	case order == DayFirst:
		return dayFirst, dayErr
	case order == MonthFirst || dayErr != nil:
		return monthFirst, monthErr
	case monthErr != nil || first == second || dotted:
		return dayFirst, nil
	}
	return time.Time{}, ErrAmbiguous
}

func calendarDay(yearDigits string, month, day int) (time.Time, error) {
	year := number(yearDigits)
	switch {
	case len(yearDigits) == 2 && year >= 80:
		year += 1900
	case len(yearDigits) == 2:
		year += 2000
	case len(yearDigits) != 4:
		return time.Time{}, errNotADate
	}
	moment := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if int(moment.Month()) != month || moment.Day() != day {
		return time.Time{}, errNotADate
	}
	return moment, nil
}

func monthNamed(word string) int {
	for month := time.January; month <= time.December; month++ {
		if abbreviates(word, month.String()) {
			return int(month)
		}
	}
	return 0
}

func isFiller(word string) bool {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if abbreviates(word, day.String()) {
			return true
		}
	}
	return slices.Contains([]string{"at", "of", "st", "nd", "rd", "th", "z", "utc", "年", "月", "日"}, word)
}

func abbreviates(word, name string) bool {
	return len(word) >= 3 && len(word) <= len(name) && strings.EqualFold(word, name[:len(word)])
}
