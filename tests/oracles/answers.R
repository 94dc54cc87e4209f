# What R's survival package and base R say of the simulated patients.tsv: Rscript answers.R > r.tsv
library(survival)
d <- read.delim("patients.tsv")
say <- function(name, values) cat(name, "\t", paste(sprintf("%.12g", values), collapse = " "), "\n", sep = "")

designs <- c(plain = "", adjusted = "+ age + sex", strata = "+ age + sex + strata(site)")
for (design in names(designs)) for (feature in c("a", "b", "c", "gaps")) {
  d$x <- scale(d[[feature]])[, 1]
  fit <- coxph(as.formula(paste("Surv(time, event) ~ x", designs[design])), d, eps = 1e-11)
  s <- summary(fit)
  say(paste("cox", design, feature), c(s$conf.int["x", c(1, 3, 4)], s$coefficients["x", 5], cox.zph(fit)$table["x", "p"], s$n, s$nevent))
}

fit <- coxph(Surv(time, event) ~ a + age, d, eps = 1e-11)
say("coefficients", coef(fit))
say("martingale", residuals(fit)[1:10])
say("baseline hazard", summary(survfit(fit, data.frame(a = 0, age = 0)), times = 12)$cumhaz)
curve <- summary(survfit(Surv(time, event) ~ 1, d, conf.type = "log-log"), times = c(3, 12, 30))
say("kaplan-meier", c(curve$surv, curve$lower, curve$upper))
say("log-rank", survdiff(Surv(time, event) ~ sex, d)$pvalue)
say("median follow-up", summary(survfit(Surv(exact, 1 - event) ~ 1, d))$table["median"])

both <- concordance(coxph(Surv(time, event) ~ risk, d), coxph(Surv(time, event) ~ rival, d))
say("concordance", c(coef(both)[1], vcov(both)[1, 1]))
say("concordance difference", c(c(1, -1) %*% coef(both), c(1, -1) %*% vcov(both) %*% c(1, -1)))

fit <- coxph(Surv(time, event) ~ log(-log(1 - risk)), d, eps = 1e-11)
say("slope in time", c(coef(fit), confint(fit)))
fit <- glm(case ~ qlogis(risk), binomial, d, epsilon = 1e-12)
say("slope", c(coef(fit)[2], confint.default(fit)[2, ]))
for (side in 1:0) {
  test <- prop.test(sum((d$risk >= 0.5) == side & d$case == side), sum(d$case == side), correct = FALSE)
  say(c("specificity", "sensitivity")[side + 1], c(test$estimate, test$conf.int))
}
say("predictive values", unlist(pROC::coords(pROC::roc(d$case, d$risk, quiet = TRUE), 0.5, ret = c("ppv", "npv"))))
say("cohort", c(quantile(d$age[d$event == 1], c(0.5, 0.25, 0.75))))
