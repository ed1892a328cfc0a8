//! Plots as inline SVG, coloured by the page's style sheet.

use maud::{Html, html};

use crate::algebra::Rat;
use crate::check::{Cell, Column, Sweep};
use crate::numeric::{CurvePoint, Decay, Rate, rounded};
use crate::report::sweep::heading;
use crate::search::witness::Plot;

const WIDTH: f64 = 420.0;
const HEIGHT: f64 = 260.0;
const LEFT: f64 = 48.0;
const RIGHT: f64 = WIDTH - 16.0;
const TOP: f64 = 26.0;
const BOTTOM: f64 = HEIGHT - 34.0;
const TICKS: f64 = 6.0;
/// The number of line colours in the style sheet.
const COLOURS: usize = 4;

struct Series {
    label: String,
    class: String,
    points: Vec<(f64, f64)>,
}

struct Axis {
    logarithmic: bool,
    /// The ends, as logarithms if the axis is logarithmic.
    range: (f64, f64),
    pixels: (f64, f64),
}

impl Axis {
    fn new(values: impl Iterator<Item = f64>, logarithmic: bool, pixels: (f64, f64), margin: f64) -> Axis {
        let scaled =
            values.map(|value| if logarithmic { libm::log10(value) } else { value }).filter(|value| value.is_finite());
        let (low, high) =
            scaled.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        let least = if logarithmic || high == low { 1.0 } else { 0.0 };
        let margin = (margin * (high - low)).max((least - (high - low)) / 2.0);
        Axis { logarithmic, range: (low - margin, high + margin), pixels }
    }

    fn pixel(&self, value: f64) -> f64 {
        let scaled = if self.logarithmic { libm::log10(value) } else { value };
        let share = (scaled - self.range.0) / (self.range.1 - self.range.0);
        ((self.pixels.0 + share * (self.pixels.1 - self.pixels.0)) * 10.0).round() / 10.0
    }

    /// Round values within the range, each with its pixel.
    fn ticks(&self) -> Vec<(f64, Html)> {
        let rough = ((self.range.1 - self.range.0) / TICKS).max(if self.logarithmic { 1.0 } else { 0.0 });
        let power = libm::exp10(libm::log10(rough).floor());
        let gap =
            [1.0, 2.0, 5.0].map(|lead| lead * power).into_iter().find(|gap| *gap >= rough).unwrap_or(10.0 * power);
        let tick = |count: i64| match count as f64 * gap {
            exponent if self.logarithmic => {
                let label = html! { "10" tspan.exponent dy="-5" { (rounded(exponent).replace('-', "−")) } };
                (self.pixel(libm::exp10(exponent)), label)
            }
            value => (self.pixel(value), html! { (rounded(value).replace('-', "−")) }),
        };
        ((self.range.0 / gap).ceil() as i64..=(self.range.1 / gap).floor() as i64)
            .take(2 * TICKS as usize)
            .map(tick)
            .collect()
    }
}

/// A run under its claimed bound. The axes make the claimed rate a straight line.
pub fn rate(rate: &Rate) -> Html {
    let is_power = matches!(rate.claimed, Decay::Power(_));
    let series = |label: &str, value: fn(&CurvePoint) -> f64| {
        let points = rate.curve.iter().filter(|point| !is_power || point.index > 0);
        Series {
            label: label.into(),
            class: label.into(),
            points: points.map(|point| (point.index as f64, value(point))).collect(),
        }
    };
    let series = [series("claimed", |point| point.claimed), series("observed", |point| point.observed)];
    chart(&series, (is_power, true), &rate.index, &[], &rate.to_string())
}

/// The functions of a counterexample on the line, with the points that the step names.
pub fn counterexample(plot: &Plot) -> Html {
    let series = plot.graphs.iter().enumerate().map(|(at, (name, points))| Series {
        label: name.clone(),
        class: format!("graph-{}", at % COLOURS),
        points: points.clone(),
    });
    let mut marks: Vec<(String, f64)> = Vec::new();
    for (name, place) in &plot.points {
        match marks.iter_mut().find(|(_, other)| other == place) {
            Some((names, _)) => *names += &format!(" = {name}"),
            None => marks.push((name.clone(), *place)),
        }
    }
    chart(&series.collect::<Vec<_>>(), (false, false), "", &marks, "the counterexample")
}

/// The proved values of a sweep, as an SVG file of its own.
pub fn sweep_picture(sweep: &Sweep) -> String {
    let series = |(at, column): (usize, &Column)| {
        let point = |(place, cell): (&Rat, &Result<Cell, String>)| {
            Some((place.to_f64(), cell.as_ref().ok()?.number.as_ref()?.to_f64()))
        };
        let points = sweep.places.iter().zip(&column.cells).filter_map(point).collect();
        Series { label: heading(sweep, column), class: format!("graph-{}", at % COLOURS), points }
    };
    let series: Vec<Series> = sweep.columns.iter().enumerate().map(series).collect();
    let values = series.iter().flat_map(|series| &series.points).map(|point| point.1);
    let (low, high) = values.fold((f64::INFINITY, 0.0), |(low, high), value| (value.min(low), value.max(high)));
    let picture = html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } font-family="sans-serif" {
            style { (include_str!("style.css")) }
            (chart(&series, (false, low > 0.0 && high > 30.0 * low), &sweep.name, &[], "the best constants"))
        }
    };
    picture.into_string() + "\n"
}

fn chart(series: &[Series], logarithmic: (bool, bool), across: &str, marks: &[(String, f64)], title: &str) -> Html {
    let points = || series.iter().flat_map(|series| &series.points);
    let places = points().map(|point| point.0).chain(marks.iter().map(|mark| mark.1));
    let x = Axis::new(places, logarithmic.0, (LEFT, RIGHT), 0.0);
    let y = Axis::new(points().map(|point| point.1), logarithmic.1, (BOTTOM, TOP), 0.05);
    let path = |series: &Series| {
        let pixels = series.points.iter().map(|point| (x.pixel(point.0), y.pixel(point.1)));
        pixels.filter(|(x, y)| (x + y).is_finite()).map(|(x, y)| format!("{x},{y} ")).collect::<String>()
    };
    html! {
        svg.plot viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } role="img" aria-label=(title) {
            @for (pixel, label) in x.ticks() {
                line.grid x1=(pixel) x2=(pixel) y1=(TOP) y2=(BOTTOM) {}
                text x=(pixel) y=(BOTTOM + 17.0) text-anchor="middle" { (label) }
            }
            @for (pixel, label) in y.ticks() {
                line.grid x1=(LEFT) x2=(RIGHT) y1=(pixel) y2=(pixel) {}
                text x=(LEFT - 6.0) y=(pixel + 4.0) text-anchor="end" { (label) }
            }
            rect.frame x=(LEFT) y=(TOP) width=(RIGHT - LEFT) height=(BOTTOM - TOP) {}
            text x=((LEFT + RIGHT) / 2.0) y=(HEIGHT - 3.0) text-anchor="middle" { (across) }
            @for (at, (name, place)) in marks.iter().enumerate() {
                @let pixel = x.pixel(*place);
                @let (side, anchor) = if pixel > (LEFT + RIGHT) / 2.0 { (-4.0, "end") } else { (4.0, "start") };
                line.mark x1=(pixel) x2=(pixel) y1=(TOP) y2=(BOTTOM) {}
                text.named x=(pixel + side) y=(TOP + 14.0 * (1 + at % 12) as f64) text-anchor=(anchor) { (name) }
            }
            @for (at, series) in series.iter().enumerate() {
                @let start = LEFT + 92.0 * at as f64;
                polyline.curve.(series.class) points=(path(series)) {}
                line.curve.(series.class) x1=(start) x2=(start + 20.0) y1="12" y2="12" {}
                text x=(start + 25.0) y="16" { (series.label) }
            }
        }
    }
}
