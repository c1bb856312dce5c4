<?php

// The internal pointer and array_walk.

function shape(int $number, &$outside): array
{
    $text = str_repeat('k', 2);
    $object = new stdClass();
    $array = match ($number) {
        0 => [],
        1 => [3, 1, 2],
        2 => [$text],
        3 => [$text . 'z', 7, $text, 2.5, '1'],
        4 => [$text => 2, 5 => 1, 'b' => $text, 1 => 1],
        5 => [4, &$outside, 9, 0, 4, 6, 8, 1, 5],
        6 => ['b' => [$object], 'a' => [$text, 1], $text => &$outside],
        7 => [[$number], [$text], [1, 2]],
        8 => [$number],
        9 => ['x' => $number, 'y' => 2, 'z' => 3, 0 => 4],
    };
    if ($number === 5) {
        $lone = &$array[2];
        unset($array[0], $array[4]);
    } elseif ($number === 8) {
        unset($array[0]);
    } elseif ($number === 9) {
        $lone = &$array['z'];
        unset($array['y']);
    }
    return $array;
}

$cases = [
    function (&$a, $b) { return [current($a), next($a), key($a), next($a), prev($a), end($a), key($a), next($a), prev($a), reset($a)]; },
    function (&$a, $b) { next($a); $c = $a; $c[] = 1; return [key($c), prev($a), prev($a), key($a)]; },
    function (&$a, $b) { $o = (object) $a; return [next($o), key($o), end($o), current($o)]; },
    function (&$a, $b) { array_walk($a, function (&$v, $k, $x) { $v = [$k, $x]; }, $b); },
    function (&$a, $b) { array_walk($a, function ($v, $k) use (&$a) { echo $k; unset($a[2]); $c = $a; }); },
    function (&$a, $b) { $n = 0; array_walk($a, function ($v, $k) use (&$a, $b, &$n) { echo $k; $n++ || $a = $b; }); },
    function (&$a, $b) { array_walk($a, function () use (&$a) { $a = null; }); },
    function (&$a, $b) { array_walk_recursive($a, function (&$v, $k) { $v = $k; }); },
    function (&$a, $b) { $o = (object) $a; array_walk($o, function (&$v, $k) { $v = $k; }); return $o; },
];
foreach ($cases as $case) {
    for ($number = 0; $number < 20; $number++) {
        $outside = 3;
        $array = shape($number >> 1, $outside);
        $copy = $number & 1 ? $array : null;
        try {
            $result = $case($array, shape($number * 7 % 10, $outside));
            $array[] = 1;
            if (is_array($result)) {
                $result[] = key($result);
            }
        } catch (Error $error) {
            echo $error->getMessage(), "\n";
        }
        unset($outside, $array, $result, $error);
    }
}
