<?php

$a = [1, 2, 3];
foreach ($a as &$v) {
    $v = $v * $v;
}

// $v is still bound to $a[2], so each pass overwrites that element: 144, not 149.
foreach ($a as $v) {
    echo $v;
}
echo "\n";
