<?php

// Each construct with the copies that it must make, as [cause, count, elements, other holder].

require __DIR__ . '/../check.inc';

final class Box
{
    public static $shared;
    public static array $typedShared;
    public $loose;
    public array $typed = [];
    public string $text = '';
    private $hidden;

    public function hide($value) { $this->hidden = $value; }
    public function appendHidden() { $this->hidden .= '!'; }
    public function mergeHidden() { $this->hidden = array_merge($this->hidden, [1]); }
}

function list100(): array { return range(1, mt_rand(100, 100)); }
function text100(): string { return str_repeat('x', mt_rand(100, 100)); }
function by_reference(&$value) { $value = 0; }
function merged(array $list) { return array_merge($list, [1]); }
function append(array $list) { $list[] = 1; return $list; }

/** The work gets an array and a string of its own, each shared with a global. */
function copies(Closure $work, array ...$expected): void
{
    [$GLOBALS['list'], $GLOBALS['text']] = [list100(), text100()];
    [$a, $s] = [$GLOBALS['list'], $GLOBALS['text']];
    $report = ZvalScope\trace_copies(function () use ($work, &$a, &$s) { $work($a, $s); });
    $line = (new ReflectionFunction($work))->getStartLine();
    $describe = fn ($site) => [$site->cause, $site->count, $site->elements, $site->sharedWith];
    check($expected, array_map($describe, $report->sites), "(copies on line $line)");
    Box::$shared = null;
}

$write = ['element write', 1, 100, '$list'];
copies(function (&$a) { $a[0] = 1; $a[1] = 1; }, $write);
copies(function (&$a) { $a[] = 1; }, $write);
copies(function (&$a) { $a[0] += 1; }, $write);
copies(function (&$a) { $a[0]++; }, $write);
copies(function (&$a) { $a['new'] ??= 1; }, $write);
copies(function (&$a) { $a[0] ??= 1; });
copies(function (&$a) { [$a[0], $a[1]] = [$a[1], $a[0]]; }, $write);
copies(function (&$a) { $a[500]['deep'] = 1; }, $write);
copies(function (&$a) { $n = [[$a]]; $a = null; $n[0][0][] = 1; }, $write);
copies(function (&$a) { $o = new Box(); $o->typed = $a; $o->typed[] = 1; }, $write);
copies(function (&$a) { Box::$shared = $a; Box::$shared[] = 1; }, $write);
copies(function (&$a) { static $kept; $kept = $a; $kept[] = 1; }, $write);
copies(function (&$a) { $GLOBALS['other'] = $a; $GLOBALS['other'][] = 1; }, $write);
copies(function (&$a) { $GLOBALS['other'] = append($a); }, $write);
copies(function (&$a) { unset($a[0]); }, ['unset', 1, 100, '$list']);
copies(function (&$a) { unset($a[500][0]); }, ['unset', 1, 100, '$list']);
copies(function (&$a) { $a += [500 => 1]; }, ['+=', 1, 100, '$list']);
copies(function (&$a) { $a += $a; });

$reference = ['reference to an element', 1, 100, '$list'];
copies(function (&$a) { $GLOBALS['bound'] = &$a[0]; }, $reference);
copies(function (&$a) { by_reference($a[0]); }, $reference);
copies(function (&$a) { $f = strtolower('BY_REFERENCE'); $f($a[0]); }, $reference);
copies(function (&$a) { $f = strtolower('ABS'); $f($a[0]); });
copies(function (&$a) { [&$first] = $a; $first++; }, $reference);
copies(function (&$a) { by_reference(...$a); }, ['unpacking into references', 1, 100, '$list']);
copies(function (&$a) { max(...$a); });
copies(function (&$a) { foreach ($a as &$value); }, ['foreach by reference', 1, 100, '$list']);
copies(function (&$a) { foreach ($a as $value); });
copies(function (&$a) { $b = [mt_rand()]; foreach ($b as &$value) if (count($b) === 1) $b = $a; }, ['foreach by reference', 1, 100, '$list']);
copies(function () { $GLOBALS['list'] = array_flip(range('A', 'Z')); $o = (object) $GLOBALS['list']; $o->A = 1; $o->B = 1; }, ['dynamic property write', 1, 26, '$list']);

// Strings.
$append = ['.=', 1, 100, '$text'];
copies(function ($_, &$s) { $s .= 'a'; $s .= 'b'; }, $append);
copies(function ($_, &$s) { $s .= ''; });
copies(function ($_, &$s) { $n = ['k' => $s]; $n['k'] .= 1; $s = $n; }, $append);
copies(function ($_, &$s) { $o = new Box(); $o->text = $s; $o->text .= 'a'; }, $append);
copies(function ($_, &$s) { $o = new Box(); $o->hide($s); $o->appendHidden(); }, $append);
copies(function ($_, &$s) { $o = new stdClass(); $o->any = $s; $o->any .= 'a'; }, $append);
copies(function ($_, &$s) { Box::$shared = $s; Box::$shared .= 'a'; }, $append);
copies(function ($_, &$s) { $s[0] = 'a'; $s[1] = 'b'; }, ['string offset write', 1, 100, '$text']);
copies(function (&$a) { $GLOBALS['list'] = $a = [str_repeat('x', 2000 + mt_rand(0, 0))]; $a[0] .= 'a'; }, ['.=', 1, 2000, '$list'], ['element write', 1, 1, '$list']);

// Every function that takes an array by reference.
$arguments = [
    'array_push' => [1], 'array_unshift' => [1], 'array_splice' => [0, 1],
    ...array_fill_keys(['usort', 'uasort', 'uksort'], [fn ($x, $y) => $y <=> $x]),
    ...array_fill_keys(['array_walk', 'array_walk_recursive'], [fn () => null]),
    ...array_fill_keys(['sort', 'rsort', 'asort', 'arsort', 'krsort', 'natsort', 'natcasesort', 'shuffle'], []),
    ...array_fill_keys(['array_multisort', 'array_pop', 'array_shift', 'end', 'reset', 'next', 'prev'], []),
];
foreach ($arguments as $function => $rest) {
    copies(function (&$a) use ($function, $rest) { $function($a, ...$rest); }, ["$function()", 1, 100, '$list']);
    copies(function () use ($function, $rest) { $own = list100(); $function($own, ...$rest); });
}
copies(function (&$a) { extract($a, EXTR_REFS); }, ['extract()', 1, 100, '$list']);
copies(function (&$a) { $sort = sort(...); $sort($a); }, ['sort()', 1, 100, '$list']);
copies(function (&$a) { $n = [$a, [$a]]; array_walk_recursive($n, fn () => null); }, ['array_walk_recursive()', 2, 200, '$list']);
copies(function (&$a) { preg_match('/a/', 'a', $a); });
copies(function (&$a) { extract($a); current($a); key($a); count($a); });

// A result that replaces its source.
copies(function (&$a) { $a = array_merge($a, [1]); }, ['array_merge()', 1, 100, null]);
copies(function (&$a) { $a = array_merge([1], $a); }, ['array_merge()', 1, 100, null]);
copies(function (&$a) { $a = mt_rand(1, 1) ? array_merge($a, [1]) : []; }, ['array_merge()', 1, 100, null]);
copies(function (&$a) { $a = array_merge($a, []); });
copies(function (&$a) { $GLOBALS['other'] = array_merge($a, [1]); });
copies(function (&$a) { $o = new Box(); $o->hide($a); $o->mergeHidden(); }, ['array_merge()', 1, 100, null]);
copies(function (&$a) { $a = merged($a); $GLOBALS['other'] = merged($a); }, ['array_merge()', 1, 100, null]);
copies(function (&$a) { $a = [...$a, 1]; }, ['[...] spread', 1, 100, null]);
copies(function (&$a) { $a = [7 => $a]; $a[mt_rand(7, 7)] = [0, ...$a[7]]; }, ['[...] spread', 1, 100, null]);
copies(function (&$a) { $a = [500 => 1] + $a; }, ['array +', 1, 100, null]);
copies(function (&$a) { Box::$shared = $a; Box::$shared = Box::$shared + [500 => 1]; }, ['array +', 1, 100, null]);
copies(function (&$a) { foreach ([1, $a] as $x) { $o = new Box(); $o->loose = $x; $o->loose = $o->loose + $x; } }, ['array +', 1, 100, null]);
copies(function ($_, &$s) { $s = $s . mt_rand() . 'b'; }, ['concatenation', 1, 100, null]);
copies(function ($_, &$s) { $s = 'a' . $s; }, ['concatenation', 1, 100, null]);
copies(function ($_, &$s) { $s = "<$s>"; }, ['concatenation', 1, 100, null]);
copies(function ($_, &$s) { $o = new Box(); $o->text = $s; $o->text = $o->text . 'a'; }, ['concatenation', 1, 100, null]);
copies(function ($_, &$s) { $GLOBALS['other'] = $s . 'a'; });
copies(function (&$a) { array_reduce([1, 2], fn ($carry, $x) => [...$carry, $x], $a); }, ['[...] spread', 2, 201, null]);
copies(function () { $o = new Box(); $o->typed = list100(); $o->typed += [500 => 1]; }, ['+= on a typed property', 1, 100, null]);
copies(function () { Box::$typedShared = list100(); Box::$typedShared += [500 => 1]; }, ['+= on a typed property', 1, 100, null]);
copies(function () { $o = new Box(); $o->loose = list100(); $o->loose += [500 => 1]; });

// Growth is no copy, and first writes stay out of the way.
copies(function (&$a, &$s) { for ($a = [], $s = 'start', $i = 0; $i < 1000; $i++) { $a[] = $i; $s .= $i; } });
copies(function (&$a) { $a = ['k' => [1, 2]]; $a['k'][] = mt_rand(); });

// Other holders.
copies(function (&$a) { $a = list100(); $a['previous'] = $a; }, ['element write', 1, 100, 'the value being assigned']);
$line = __LINE__ + 1;
copies(function (&$a) { $b = list100(); foreach ($b as $key => $value) $b[$key] = 0; $a = $b; }, ['element write', 1, 100, "the foreach on line $line"]);
copies(function (&$a) { $o = new Box(); $o->hide([3 => $a = list100()]); $a[] = 1; $a = $o; }, ['element write', 1, 100, 'Box->hidden[3]']);
copies(function (&$a) { Box::$shared = $a = list100(); $a[] = 1; }, ['element write', 1, 100, 'Box::$shared']);
copies(function (&$a) { $a = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17]; $a[] = mt_rand(); }, ['element write', 1, 17, 'a literal in the code']);
copies(function (&$a) { $a = array_reduce([1, 2], append(...), $a); }, ['element write', 2, 201, 'array_reduce() itself']);

echo "$checks checks\n";
