<?php

// The order in which a sort compares, at each length where the algorithm changes.

$seed = 1;
foreach ([2, 3, 3, 3, 3, 4, 4, 5, 5, 6, 7, 8, 11, 16, 17, 18, 40, 100] as $length) {
    $list = [];
    while (count($list) < $length) {
        $list[] = ($seed = $seed * 75 % 65537) % 30;
    }
    usort($list, function ($left, $right) {
        echo "$left:$right ";
        return $left <=> $right;
    });
}
