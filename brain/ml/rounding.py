"""Round numbers. Experts are written with them, so they beat exact fits on unseen data."""

from math import ceil, floor, log, log10


def rounded(number: float, digits: int) -> float:
    return float(f"{number:.{digits}g}")


def significant_digits(number: float) -> str:
    return f"{abs(number):.9e}"[:11].replace(".", "").rstrip("0")


def digits_cost(number: float) -> float:
    """Nats to write a number's digits."""
    digits = significant_digits(number)
    return 0.0 if digits == "1" else log(10) * len(digits)


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits from `low` to `high`; of several, the most central."""
    if low <= 0 <= high:
        return 0.0
    low, high = (min(max(each, -1e307), 1e307) for each in (low, high))
    top = floor(log10(max(abs(low), abs(high))))
    for exponent in range(top, max(top - 16, -300), -1):
        for unit in (10.0**exponent, 10.0**exponent / 2):
            first, last = ceil(low / unit - 1e-9), floor(high / unit + 1e-9)
            number = round((first + last) // 2 * unit, 1 - exponent)
            if first <= last and low <= number <= high:
                return number
    return low


def roundest_near(number: float, slack: float) -> float:
    """Within this share of the number."""
    return roundest(number - abs(number) * slack, number + abs(number) * slack)
