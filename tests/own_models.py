"""Models that the library lacks."""

INTERSECTION = """
model intersection (s, c, d):
    characteristic large
    parameters a
    nonzero a, a - 1
    curve s^2 + c^2 = 1
    curve a*s^2 + d^2 = 1
    neutral (0, 1, 1)
    addition:
        bottom = c2^2 + (d1*s2)^2
        s3 = (c2*s1*d2 + d1*s2*c1)/bottom
        c3 = (c2*c1 - d1*s2*s1*d2)/bottom
        d3 = (d1*d2 - a*s1*c1*s2*c2)/bottom
    doubling:
        bottom = c1^2 + (d1*s1)^2
        s3 = 2*c1*s1*d1/bottom
        c3 = (c1^2 - (d1*s1)^2)/bottom
        d3 = (d1^2 - a*(s1*c1)^2)/bottom
    negation:
        s3, c3, d3 = -s1, c1, d1

coordinates projective (S, C, D, Z):
    s = S/Z
    c = C/Z
    d = D/Z
"""
