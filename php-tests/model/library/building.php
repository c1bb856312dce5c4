<?php

// New arrays from shared and unshared arrays of every layout.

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
    function (&$a, $b) { return [array_values($a), array_reverse($a), array_reverse($a, true)]; },
    function (&$a, $b) { return [array_merge($a, $b), array_merge($a), array_merge([], $a), array_merge($a, [])]; },
    function (&$a, $b) { return array_merge(range(1, 7), $a, $b); },
    function (&$a, $b) { return [array_replace($a, $b), array_replace(range(1, 3), $a)]; },
    function (&$a, $b) { return [array_slice($a, 1), array_slice($a, -3, 2, true), array_slice($a, 0, null, true)]; },
    function (&$a, $b) { return [array_pad($a, 9, $b), array_pad($a, -4, 0)]; },
    function (&$a, $b) { return [array_chunk($a, 2), array_chunk($a, 9, true)]; },
    function (&$a, $b) { return [array_flip($a), array_count_values($a)]; },
    function (&$a, $b) { return [array_fill_keys($a, $b), array_combine($a, $a)]; },
    function (&$a, $b) { return [array_fill(count($a) - 1, 5, $b), range(0, count($a), 0.4), range('a', 'k', count($a))]; },
    function (&$a, $b) { return [array_column($a, 0), array_column($a, null, 0), array_column($a, 1, 0)]; },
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
