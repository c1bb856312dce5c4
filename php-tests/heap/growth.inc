<?php

use function ZvalScope\snapshot;

final class Job
{
    public function __construct(public string $body = '', public ?Job $next = null) {}
}

final class State
{
    public static array $queues = ['idle' => [], 'done' => []];
    public static mixed $value = null;
}

function job(int $number): Job
{
    return new Job(str_repeat('x', 200) . $number);
}

function first_line(string $title, Closure $step): void
{
    State::$value = null;
    gc_collect_cycles();
    array_map($step, range(0, 9));
    $earlier = snapshot();
    array_map($step, range(10, 1009));
    $growth = snapshot()->since($earlier);
    $group = $growth->groups[0] ?? null;
    echo "$title: ", $group?->bytes > 2000 ? preg_replace('/inc:\d+/', 'inc:N', $group) : 'nothing', "\n";
    if ($group !== null && !str_contains(strtok((string) $growth, "\n"), (string) $group->chain)) {
        echo "The report starts with another group.\n";
    }
}

first_line('cache', function (int $n) { State::$value["job-$n"] = job($n); });
first_line('one of two queues', function (int $n) { State::$queues['idle'] = State::$queues['idle'] ?: [job(0)]; State::$queues['done'][] = job($n); });
first_line('integers', function (int $n) { State::$value[] = $n; });
first_line('a string', function (int $n) { State::$value .= "line $n\n"; });
first_line('a new container', function (int $n) { $n < 10 || State::$value[] = job($n); });
first_line('a list', function (int $n) { State::$value = new Job('', State::$value); });
first_line('an object as a map', function (int $n) { State::$value ??= new stdClass(); State::$value->{"key$n"} = job($n); });
first_line('listeners', function (int $n) { $job = job($n); State::$value[] = fn () => $job; });
first_line('garbage', function (int $n) { $job = job($n); $job->next = $job; });
first_line('a bounded queue', function (int $n) { State::$value[$n % 10] = job($n); });
first_line('a move', function (int $n) {
    if ($n === 0) {
        State::$value = [[array_map(job(...), range(1, 500))]];
    } elseif ($n === 500) {
        State::$value = State::$value[0][0];
    }
});

$earlier = snapshot();
$later = snapshot();
echo 'no change: ', $later->since($earlier)->bytes, ' bytes in ', count($later->since($earlier)->groups), " groups\n";
