<?php

// Adding and removing in place, on shared and unshared arrays of every layout.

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
    function (&$a, $b) { return array_push($a, $b, 1); },
    function (&$a, $b) { return array_pop($a); },
    function (&$a, $b) { return array_shift($a); },
    function (&$a, $b) { return array_unshift($a, $b, 1); },
    function (&$a, $b) { return array_unshift($a); },
    function (&$a, $b) { return array_splice($a, 1, 2, $b); },
    function (&$a, $b) { array_splice($a, -2, 1, new stdClass()); },
    function (&$a, $b) { return array_splice($a, 1, 0, 'x'); },
    function (&$a, $b) { return array_splice($a, 0, null, null); },
    function (&$a, $b) { foreach ($a as $k => &$v) { echo $k; array_shift($a); } },
    function (&$a, $b) { foreach ($a as $k => &$v) { echo $k; array_pop($a); } },
    function (&$a, $b) { $n = 0; foreach ($a as $k => &$v) { echo $k; $n++ < 2 && array_unshift($a, 0); } },
    function (&$a, $b) { $n = 0; foreach ($a as $k => &$v) { echo $k; $n++ == 1 && array_splice($a, 1, 2, [7]); } },
    function (&$a, $b) { $n = 0; foreach ($a as $k => &$v) { echo $k; if ($n++ == 1) { array_splice($a, 0, 1, [7, 8, 9]); } } },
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
